find_library(REFCL_MPFR_LIBRARY mpfr REQUIRED)

refcl_add_gtest(
  math_tests
  SOURCES accuracy_test.cpp edge_case_test.cpp evaluation.cpp format.cpp forms_test.cpp functions.cpp geometric_test.cpp
          samples.cpp
  USES refcl_test_support ${REFCL_MPFR_LIBRARY})
