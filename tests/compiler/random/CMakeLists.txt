refcl_register_test(random_kernels /usr/bin/python3 -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/test_random_kernels.py)
