refcl_add_gtest(
  frontend_test
  SOURCES binary_test.cpp builtin_table_test.cpp fixture.cpp kernel_info_test.cpp language_test.cpp library_test.cpp
          limits_test.cpp link_test.cpp options_test.cpp vendor_test.cpp
  USES refcl_frontend)

refcl_add_gtest(large_program_test SOURCES large_program_test.cpp USES refcl_test_support)
