# The fuzzers are built by the asan preset. The others only name their sources, for clang-tidy.

# refcl_add_fuzzer(NAME RUNS N SOURCES ... [USES ...] [SEEDS FILE...]): the program tests/fuzz_NAME, a test that tries
# N inputs, and the target fuzz-NAME, which goes on for ten minutes. The files in seeds/NAME/ are seeds too.
function(refcl_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "RUNS" "SOURCES;USES;SEEDS")
  add_executable(fuzz_${name} ${arg_SOURCES})
  target_link_libraries(fuzz_${name} PRIVATE refcl_fuzz ${arg_USES})
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  if(NOT REFCL_FUZZ)
    return()
  endif()
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)

  # Leaks are looked for once, at the end. An input that fails is written to this folder of the build.
  file(GLOB seeds CONFIGURE_DEPENDS seeds/${name}/*)
  list(APPEND seeds ${arg_SEEDS})
  list(JOIN seeds , seeds)
  set(command fuzz_${name} -detect_leaks=0 -timeout=120 -artifact_prefix=${CMAKE_CURRENT_BINARY_DIR}/${name}-)
  if(seeds)
    list(APPEND command -seed_inputs=${seeds})
  endif()
  refcl_register_test(fuzz_${name} ${command} -seed=1 -runs=${arg_RUNS})
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_target(fuzz-${name} COMMAND ${command} -max_total_time=600 ${name} USES_TERMINAL VERBATIM)
endfunction()

refcl_add_library(refcl_fuzz SOURCES fuzz.cpp)
target_compile_definitions(refcl_fuzz PUBLIC BUILD_FOLDER="${PROJECT_BINARY_DIR}"
                                             FORMATS_FOLDER="${PROJECT_SOURCE_DIR}/tests/formats")
add_dependencies(refcl_fuzz refcl-driver refcl-workers refcl-compiler)

# The compiler's own parsers, once more with the sanitizers, which the compiler library as a whole cannot have.
include(${PROJECT_SOURCE_DIR}/compiler/spirv/names.cmake)
set(parsers cache/cache.cpp cache/digest.cpp cache/folder.cpp frontend/binary.cpp frontend/options.cpp jit/printf.cpp
            spirv/binary.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/compiler/)
refcl_add_library(refcl_parsers SOURCES ${parsers} USES refcl_fmt refcl_support ${REFCL_LLVM_ROOT}/lib/libLLVMSupport.a)
target_include_directories(refcl_parsers SYSTEM PRIVATE ${REFCL_LLVM_ROOT}/include ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(refcl_parsers PRIVATE SPV_ENABLE_UTILITY_CODE)
set_target_properties(refcl_parsers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

set(formats ${PROJECT_SOURCE_DIR}/tests/formats)
refcl_add_fuzzer(api RUNS 5000 SOURCES api/application.cpp api/calls.cpp USES OpenCL::OpenCL)
refcl_add_fuzzer(binary RUNS 200 SOURCES binary.cpp USES refcl_parsers refcl_test_support
                 SEEDS ${formats}/program-1.bin)
refcl_add_fuzzer(cache_entry RUNS 30000 SOURCES cache_entry.cpp USES refcl_parsers)
refcl_add_fuzzer(options RUNS 500 SOURCES options.cpp USES refcl_parsers refcl_test_support)
refcl_add_fuzzer(printf RUNS 30000 SOURCES printf.cpp USES refcl_parsers)
refcl_add_fuzzer(profile RUNS 1000 SOURCES profile.cpp USES refcl_profile
                 SEEDS ${formats}/profile-1.json ${PROJECT_SOURCE_DIR}/runtime/profile/minimal.json)
set(modules "")
foreach(name arithmetic cooperative divergent processing sub_groups)
  set(source ${PROJECT_SOURCE_DIR}/bench/kernels/${name}.cl)
  add_custom_command(OUTPUT ${name}.spv DEPENDS ${source} VERBATIM
                     COMMAND ${REFCL_LLVM_ROOT}/bin/clang --target=spirv64v1.4 -cl-std=CL3.0 -O1 -c ${source} -o ${name}.spv)
  list(APPEND modules ${CMAKE_CURRENT_BINARY_DIR}/${name}.spv)
endforeach()
refcl_add_fuzzer(spirv RUNS 3000 SOURCES spirv.cpp ${modules} USES refcl_parsers refcl_test_support SEEDS ${modules})
refcl_add_fuzzer(suppressions RUNS 10000 SOURCES suppressions.cpp USES refcl_findings SEEDS ${formats}/suppressions-1.txt)
refcl_add_fuzzer(trace RUNS 5000 SOURCES trace.cpp USES refcl_trace SEEDS ${formats}/trace-1.trace)
