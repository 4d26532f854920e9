add_library(wrong_driver MODULE wrong_driver.cpp)
set_target_properties(wrong_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_definitions(wrong_driver PRIVATE REAL_DRIVER="$<TARGET_FILE:refcl-driver>")
target_link_libraries(wrong_driver PRIVATE ${CMAKE_DL_LIBS})

add_library(newer_driver MODULE newer_driver.cpp)
set_target_properties(newer_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

refcl_add_gtest(trace_tests SOURCES includes_test.cpp trace_test.cpp USES refcl_trace)
refcl_add_gtest(fuzz_tests SOURCES generators_test.cpp own_time_test.cpp
                USES refcl_cli_support refcl_random_graphs refcl_random_kernels)

foreach(name fuzz loaders long_traces recording reduce statuses verdicts proof)
  refcl_register_test(oracle_${name} ${CMAKE_COMMAND} -E env BUILD_FOLDER=${PROJECT_BINARY_DIR}
                      /usr/bin/python3 -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
endforeach()
