add_executable(random_kernels random_kernels.cpp)
target_compile_options(random_kernels PRIVATE -O0)
target_link_libraries(random_kernels PRIVATE refcl_random_kernels)
set_target_properties(random_kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

refcl_register_test(random_kernels /usr/bin/python3 -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/test_random_kernels.py)
