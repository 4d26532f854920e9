// Declares each entry of sleef_table.h as an overload named `sleef_<NAME>_<ACCURACY>`.
#pragma once

#include "compiler/builtins/forms.h"
#include "compiler/builtins/math/sleef_table.h"

#define DECLARE_SLEEF(name, type, accuracy, arity)                                       \
  __attribute__((overloadable, const)) REFCL_SLEEF_TYPE_##type sleef_##name##_##accuracy \
      REFCL_SLEEF_PARAMETERS_##arity(REFCL_SLEEF_TYPE_##type) __asm__(REFCL_SLEEF_SYMBOL(name, type, accuracy));
REFCL_SLEEF_FUNCTIONS(DECLARE_SLEEF)
