refcl_add_pass_tests(check_pass)

refcl_register_test(kernel_checks /usr/bin/python3 -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/test_kernel_checks.py)
