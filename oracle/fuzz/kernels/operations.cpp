#include "oracle/fuzz/kernels/operations.hpp"

namespace refcl::fuzz {
namespace {

using Forms = std::vector<std::string_view>;

void add(Forms& forms, const Forms& more) { forms.insert(forms.end(), more.begin(), more.end()); }

Forms integer_operators() {
  return {"$a < $b ? $c : $a",
          "min($a, $b)",
          "max($a, $b)",
          "$a ^ $b",
          "$a & $b",
          "$a | $b",
          "~$a",
          "$a >> $b",
          "$a >> 2",
          "as_$T(($U)(as_$U($a) << as_$U($b)))",
          "($a & ($T)(15)) * ($b % ($T)(7)) - ($T)(3)",
          "$a / ($T)(7)"};
}

// A portable kernel has FP_CONTRACT off. `min` and `max` are undefined for an infinity or a NaN.
Forms real_operators(const Target& target) {
  Forms forms = {"$a + $b", "$a - $b", "$a * $b", "$a * $b + $c", "$a - $b * $c", "-$a"};
  if (!target.is_portable) add(forms, {"$a / $b"});
  add(forms, Forms(forms));
  add(forms, {"$a < $b ? $c : $a"});
  if (!target.is_portable) add(forms, {"min($a, $b)", "max($a, $b)"});
  return forms;
}

Forms integer_built_ins(const Target& target) {
  Forms forms = {"clz($a)",
                 "popcount($a)",
                 "add_sat($a, $b)",
                 "sub_sat($a, $b)",
                 "hadd($a, $b)",
                 "rhadd($a, $b)",
                 "mul_hi($a, $b)",
                 "rotate($a, $b)",
                 "mad_sat($a, $b, $c)",
                 "bitselect($a, $b, $c)",
                 "select($a, $b, $c)",
                 "as_$T(abs($a))",
                 "as_$T(abs_diff($a, $b))",
                 "clamp($a, ($T)(3), ($T)(99))"};
  if (target.has_c2_functions()) add(forms, {"ctz($a)"});
  return forms;
}

Forms real_built_ins(const Target& target) {
  Forms forms = {"fabs($a)",
                 "floor($a)",
                 "ceil($a)",
                 "rint($a)",
                 "round($a)",
                 "trunc($a)",
                 "sign($a)",
                 "fdim($a, $b)",
                 "step($a, $b)",
                 "fma($a, $b, $c)",
                 "copysign($a, NUMBER($T, $b))",
                 "clamp($a, ($T)(-2), ($T)(3))",
                 "ldexp($a, (int)($n % 9))"};
  if (target.device.keeps_denormals) add(forms, {"nextafter($a, $b)"});
  // Of two zeros they may return either, and adding zero hides which.
  if (target.is_portable) {
    add(forms, {"fmin($a, $b) + ($T)(0)", "fmax($a, $b) + ($T)(0)", "maxmag($a, $b) + ($T)(0)"});
  } else {
    add(forms,
        {"fmin($a, $b)", "fmax($a, $b)", "maxmag($a, $b)", "mad($a, $b, $c)", "mix($a, $b, $c)", "sqrt(fabs($a))"});
  }
  return forms;
}

Forms maths(const Type& type, const Target& target) {
  Forms forms = {"sin($a)",           "cos($a)",         "tan($a)",
                 "exp($a)",           "exp2($a)",        "exp10($a)",
                 "expm1($a)",         "tanh($a)",        "atan($a)",
                 "cbrt($a)",          "erf($a)",         "sinpi($a)",
                 "asinh($a)",         "cosh($a)",        "acos($a)",
                 "logb($a)",          "log(fabs($a))",   "log2(fabs($a))",
                 "log10(fabs($a))",   "log1p(fabs($a))", "rsqrt(fabs($a))",
                 "atan2($a, $b)",     "hypot($a, $b)",   "fmod($a, $b)",
                 "remainder($a, $b)", "pow($a, $b)",     "powr(fabs($a), $b)",
                 "pown($a, ($I)(3))"};
  if (target.is_portable) {
    add(forms, {"$a / $b", "sqrt(fabs($a))"});
    return forms;
  }
  add(forms, {"lgamma($a)", "normalize($a)", "dot($a, $b)", "distance($a, $b)"});
  if (type.scalar == "float")
    add(forms, {"native_sin($a)", "native_exp($a)", "native_log(fabs($a))", "native_divide($a, $b)", "half_cos($a)"});
  return forms;
}

}  // namespace

std::vector<std::string_view> forms_of(Operations group, const Type& type, const Target& target) {
  if (group == Operations::maths) return maths(type, target);
  if (group == Operations::built_ins) return type.is_real() ? real_built_ins(target) : integer_built_ins(target);
  return type.is_real() ? real_operators(target) : integer_operators();
}

}  // namespace refcl::fuzz
