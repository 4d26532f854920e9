refcl_add_pass_tests(check_pass)

refcl_register_test(kernel_checks /usr/bin/python3 -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/test_kernel_checks.py)

# Like the judge, it finds the compiler and the workers beside itself.
refcl_add_gtest(marks_test SOURCES marks_test.cpp $<TARGET_OBJECTS:refcl-driver> USES refcl_startup)
set_target_properties(marks_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_dependencies(marks_test refcl-compiler refcl-workers)
