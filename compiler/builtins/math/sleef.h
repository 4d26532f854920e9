// Declares each entry of sleef_table.h as an overload named `sleef_<NAME>_<ACCURACY>`.
#pragma once

#include "compiler/builtins/math/forms.h"
#include "compiler/builtins/math/sleef_table.h"

#define DECLARE_SLEEF(name, type, accuracy, arity)                                       \
  __attribute__((overloadable, const)) REFCL_SLEEF_TYPE_##type sleef_##name##_##accuracy \
      REFCL_SLEEF_PARAMETERS_##arity(REFCL_SLEEF_TYPE_##type) __asm__(REFCL_SLEEF_SYMBOL(name, type, accuracy));
REFCL_SLEEF_FUNCTIONS(DECLARE_SLEEF)

// Below this, a function that starts as x + O(x^2) rounds to x. Some of SLEEF's lose the last bit of a denormal.
#define TINY 0x1p-60f

// Beyond this, adding 1 changes nothing in either type.
#define LARGE 0x1p60f

// Every form of a function that SLEEF gets right over its whole domain.
#define UNARY_FROM_SLEEF(name, accuracy)                                 \
  BUILTIN float name(float x) { return sleef_##name##_##accuracy(x); }   \
  BUILTIN double name(double x) { return sleef_##name##_##accuracy(x); } \
  COMPLETE_UNARY(name)
