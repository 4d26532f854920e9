// The SLEEF functions that the built-ins stand on. Both sides read this table: sleef.h declares each entry to OpenCL C
// as the symbol `__refcl_math_<NAME><TYPE>_<ACCURACY>`, and symbols.cpp gives that symbol its address.
#pragma once

// F(NAME, TYPE, ACCURACY, ARITY), spelt as in SLEEF's own names: TYPE is f or d, and u10 means 1.0 ULP. At any number
// of lanes, SLEEF's entry point is `Sleef_finz_<NAME><TYPE><LANES>_<ACCURACY><instruction set>`.
// clang-format off
#define REFCL_SLEEF_FUNCTIONS(F)                 \
  F(cbrt,   f, u10, 1)    F(cbrt,   d, u10, 1)   \
  F(cos,    f, u10, 1)    F(cos,    d, u10, 1)   \
                          F(lgamma, d, u10, 1)   \
  F(log,    f, u10, 1)    F(log,    d, u10, 1)   \
  F(log10,  f, u10, 1)    F(log10,  d, u10, 1)   \
  F(log2,   f, u10, 1)    F(log2,   d, u10, 1)   \
  F(sin,    f, u10, 1)    F(sin,    d, u10, 1)   \
  F(tan,    f, u10, 1)    F(tan,    d, u10, 1)   \
                          F(tgamma, d, u10, 1)
// clang-format on

#define REFCL_SLEEF_SYMBOL(name, type, accuracy) "__refcl_math_" #name #type "_" #accuracy
#define REFCL_SLEEF_TYPE_f float
#define REFCL_SLEEF_TYPE_d double
#define REFCL_SLEEF_PARAMETERS_1(T) (T)
#define REFCL_SLEEF_PARAMETERS_2(T) (T, T)
