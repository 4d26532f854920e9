refcl_register_test(cts_runner /usr/bin/python3 -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/test_cts.py)
