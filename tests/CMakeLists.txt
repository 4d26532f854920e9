find_package(GTest REQUIRED)

# What a test needs in its environment to find this build's driver, and no other, through the system's loader.
set(REFCL_TEST_ENVIRONMENT
    "OCL_ICD_VENDORS=set:${PROJECT_BINARY_DIR}/vendors" "OCL_ICD_FILENAMES=unset:" "REFCL_DEVICE=unset:"
    "REFCL_LOG=unset:" "REFCL_THREADS=unset:")
# Each test really compiles. One that clears the settings still stays out of the user's cache.
list(APPEND REFCL_TEST_ENVIRONMENT "REFCL_CACHE=set:off" "XDG_CACHE_HOME=set:${PROJECT_BINARY_DIR}/tests/cache")

# refcl_register_test(NAME COMMAND...): any command as a test that runs on this build's driver.
function(refcl_register_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT_MODIFICATION "${REFCL_TEST_ENVIRONMENT}" TIMEOUT 900)
endfunction()

# refcl_add_gtest(NAME SOURCES ... [USES ...]): the GoogleTest program build/tests/NAME.
function(refcl_add_gtest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE -O0)  # compiling these costs more time than running them
  target_link_libraries(${name} PRIVATE ${arg_USES} GTest::gmock GTest::gtest_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  refcl_register_test(${name} ${name})
endfunction()

refcl_add_library(refcl_test_support SOURCES support/kernel_runner.cpp USES OpenCL::OpenCL refcl_fmt)

# Sanitizer builds share the optimized build's compiler, so they leave out the tests that only exercise it.
set(folders runtime icd conformance)
if(NOT REFCL_SANITIZE)
  list(APPEND folders compiler/frontend compiler/passes compiler/builtins compiler/math compiler/images compiler/random
       compiler/spirv compiler/sub_groups compiler/vectorize compiler/jit compiler/cache check/kernel check/screen cli
       check/corpus check/suites applications bench formats packaging schedule oracle guest inspection tools)
endif()
foreach(folder ${folders})
  add_subdirectory(${folder})
endforeach()

if(REFCL_FUZZ)
  add_subdirectory(fuzz)
else()
  add_subdirectory(fuzz EXCLUDE_FROM_ALL)
endif()
