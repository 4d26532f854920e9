find_program(REFCL_FILECHECK FileCheck PATHS ${REFCL_LLVM_ROOT}/bin NO_DEFAULT_PATH REQUIRED)

add_executable(run_pass run_pass.cpp)
target_compile_options(run_pass PRIVATE -O0)
target_link_libraries(run_pass PRIVATE refcl_jit)
set_target_properties(run_pass PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# refcl_add_pass_tests(PREFIX): a test for each file in the caller's ir/. Such a file names its pass in its first line,
# and holds both the input and the checks on the output.
function(refcl_add_pass_tests prefix)
  file(GLOB cases CONFIGURE_DEPENDS ir/*.ll)
  foreach(case ${cases})
    cmake_path(GET case STEM name)
    add_test(NAME ${prefix}/${name} COMMAND bash -o pipefail -c [["$0" "$2" | "$1" "$2"]] $<TARGET_FILE:run_pass>
                                            ${REFCL_FILECHECK} ${case})
  endforeach()
endfunction()
refcl_add_pass_tests(pass)

add_executable(show_ir show_ir.cpp ../frontend/fixture.cpp)
target_compile_options(show_ir PRIVATE -O0)
target_link_libraries(show_ir PRIVATE refcl_frontend refcl_jit GTest::gmock)
set_target_properties(show_ir PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
foreach(stage frontend quick scalar vector checked screened bounded varied)
  add_test(NAME show_ir/${stage}
           COMMAND bash -o pipefail -c [["$0" "$2" exponentials "$3" | "$1" --check-prefix="$3" "$2"]]
                   $<TARGET_FILE:show_ir> ${REFCL_FILECHECK} ${CMAKE_CURRENT_SOURCE_DIR}/show_ir.cl ${stage})
endforeach()

refcl_add_gtest(
  kernel_test
  SOURCES arithmetic_test.cpp barrier_test.cpp loading_test.cpp memory_test.cpp printf_test.cpp
          random_barrier_test.cpp work_item_test.cpp
  USES refcl_test_support)
