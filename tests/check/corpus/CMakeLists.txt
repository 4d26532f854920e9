add_executable(check_corpus application.cpp random_graph.cpp scenarios.cpp
                            host/command_races.cpp host/host_pointers.cpp host/lifetimes.cpp host/mappings.cpp host/svm.cpp
                            host/usm.cpp kernels/bounds.cpp kernels/initialization.cpp kernels/synchronization.cpp
                            kernels/undefined.cpp)
target_link_libraries(check_corpus PRIVATE OpenCL::OpenCL)
target_compile_options(check_corpus PRIVATE -O0 -g1)
set_target_properties(check_corpus PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

foreach(name corpus reports memory)
  refcl_register_test(check_${name} ${CMAKE_COMMAND} -E env BUILD_FOLDER=${PROJECT_BINARY_DIR}
                      /usr/bin/python3 -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
endforeach()
