find_library(REFCL_SLEEF_LIBRARY sleef REQUIRED)

refcl_add_library(refcl_math_symbols SOURCES symbols.cpp USES ${REFCL_SLEEF_LIBRARY})
