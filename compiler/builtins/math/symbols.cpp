// Maps the table in sleef_table.h to SLEEF's deterministic scalar entry points.
#include "compiler/builtins/math/symbols.hpp"

#include "compiler/builtins/math/sleef_table.h"

#define WITH_FMA(name, type, accuracy) Sleef_finz_##name##type##1_##accuracy##purecfma
#define WITHOUT_FMA(name, type, accuracy) Sleef_cinz_##name##type##1_##accuracy##purec

// SLEEF's header hides the entry points of instruction sets that the including file is not compiled for.
#define DECLARE(name, type, accuracy, arity)                                                                      \
  REFCL_SLEEF_TYPE_##type WITH_FMA(name, type, accuracy) REFCL_SLEEF_PARAMETERS_##arity(REFCL_SLEEF_TYPE_##type); \
  REFCL_SLEEF_TYPE_##type WITHOUT_FMA(name, type, accuracy) REFCL_SLEEF_PARAMETERS_##arity(REFCL_SLEEF_TYPE_##type);
extern "C" {
REFCL_SLEEF_FUNCTIONS(DECLARE)
}

#define SYMBOL_WITH_FMA(name, type, accuracy, arity) \
  {REFCL_SLEEF_SYMBOL(name, type, accuracy), reinterpret_cast<void*>(&WITH_FMA(name, type, accuracy))},
#define SYMBOL_WITHOUT_FMA(name, type, accuracy, arity) \
  {REFCL_SLEEF_SYMBOL(name, type, accuracy), reinterpret_cast<void*>(&WITHOUT_FMA(name, type, accuracy))},

namespace refcl::compiler {

std::span<const MathSymbol> math_symbols(bool has_fma) {
  static const MathSymbol kWithFma[] = {REFCL_SLEEF_FUNCTIONS(SYMBOL_WITH_FMA)};
  static const MathSymbol kWithoutFma[] = {REFCL_SLEEF_FUNCTIONS(SYMBOL_WITHOUT_FMA)};
  return has_fma ? kWithFma : kWithoutFma;
}

}  // namespace refcl::compiler
