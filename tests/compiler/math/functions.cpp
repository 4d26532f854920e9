// The table of functions. Bounds come from the tables in "Relative Error as ULPs" of the OpenCL C specification, except
// where it sets none or a loose one: those are the bounds that docs/reference/behaviour.md promises.
#include "tests/compiler/math/functions.hpp"

#include <climits>
#include <cmath>

namespace refcl::test {
namespace {

constexpr Bounds kExact{0, 0, 0};
constexpr Bounds kReduced{.for_float = 3.5};

template <auto kFunction>
void of_x(mpfr_ptr result, Arguments& a) {
  kFunction(result, a.x, MPFR_RNDN);
}

template <auto kFunction>
void of_xy(mpfr_ptr result, Arguments& a) {
  kFunction(result, a.x, a.y, MPFR_RNDN);
}

template <auto kFunction>
void of_xn(mpfr_ptr result, Arguments& a) {
  kFunction(result, a.x, a.sample.n, MPFR_RNDN);
}

// For references that are exact in double arithmetic.
template <double (*kFunction)(double x, double y)>
void in_double(mpfr_ptr result, Arguments& a) {
  mpfr_set_d(result, kFunction(a.sample.x, a.sample.y), MPFR_RNDN);
}

double larger(double x, double y) { return std::isnan(x) || x < y ? y : x; }
double smaller(double x, double y) { return std::isnan(x) || y < x ? y : x; }
double maxmag(double x, double y) {
  return std::fabs(x) > std::fabs(y) ? x : std::fabs(y) > std::fabs(x) ? y : larger(x, y);
}
double minmag(double x, double y) {
  return std::fabs(x) < std::fabs(y) ? x : std::fabs(y) < std::fabs(x) ? y : smaller(x, y);
}
double max(double x, double y) { return x < y ? y : x; }
double min(double x, double y) { return y < x ? y : x; }
double step(double edge, double x) { return x < edge ? 0 : 1; }
double sign(double x, double) { return std::isnan(x) ? 0 : x > 0 ? 1 : x < 0 ? -1 : x; }
double copysign(double x, double y) { return std::copysign(x, y); }
double logb(double x, double) { return std::logb(x); }
double ilogb(double x, double) { return x == 0 ? INT_MIN : std::isfinite(x) ? std::logb(x) : INT_MAX; }
double frexp_exponent(double x, double) { return x != 0 && std::isfinite(x) ? std::logb(x) + 1 : 0; }
double frexp_fraction(double x, double y) { return std::ldexp(x, -static_cast<int>(frexp_exponent(x, y))); }

void fma(mpfr_ptr result, Arguments& a) { mpfr_fma(result, a.x, a.y, a.z, MPFR_RNDN); }

void clamp(mpfr_ptr result, Arguments& a) {
  const double at_least_low = larger(a.sample.x, a.sample.y);
  mpfr_set_d(result, smaller(at_least_low, a.sample.z), MPFR_RNDN);
}

void recip(mpfr_ptr result, Arguments& a) { mpfr_ui_div(result, 1, a.x, MPFR_RNDN); }

// MPFR's own gives +infinity for -0.
void rsqrt(mpfr_ptr result, Arguments& a) {
  mpfr_sqrt(result, a.x, MPFR_RNDN);
  mpfr_ui_div(result, 1, result, MPFR_RNDN);
}

// MPFR's own gives 1 for powr(1, NaN).
void powr(mpfr_ptr result, Arguments& a) {
  mpfr_powr(result, a.x, a.y, MPFR_RNDN);
  if (mpfr_nan_p(a.y)) mpfr_set_nan(result);
}

void degrees(mpfr_ptr result, Arguments& a) {
  mpfr_const_pi(result, MPFR_RNDN);
  mpfr_div(result, a.x, result, MPFR_RNDN);
  mpfr_mul_ui(result, result, 180, MPFR_RNDN);
}

void radians(mpfr_ptr result, Arguments& a) {
  mpfr_const_pi(result, MPFR_RNDN);
  mpfr_mul(result, a.x, result, MPFR_RNDN);
  mpfr_div_ui(result, result, 180, MPFR_RNDN);
}

void fract(mpfr_ptr result, Arguments& a) {
  if (!mpfr_regular_p(a.x)) {
    mpfr_frac(result, a.x, MPFR_RNDN);
    return;
  }
  mpfr_floor(result, a.x);
  mpfr_sub(result, a.x, result, MPFR_RNDN);
  Real below_one(1 - a.format.epsilon() / 2);
  mpfr_min(result, result, below_one, MPFR_RNDN);
}

void nextafter(mpfr_ptr result, Arguments& a) {
  const double x = a.sample.x;
  const double y = a.sample.y;
  const double next = std::nextafter(x, y);
  const bool is_found = x == y || std::isnan(next) || a.format == kDouble;
  const double from = x == 0 ? std::copysign(0.0, next) : x;
  mpfr_set_d(result, is_found ? next : a.format.neighbour(from, std::fabs(next) > std::fabs(x) ? 1 : -1), MPFR_RNDN);
}

void quotient_bits(mpfr_ptr result, Arguments& a) {
  long quotient = 0;
  mpfr_remquo(result, &quotient, a.x, a.y, MPFR_RNDN);
  mpfr_set_si(result, mpfr_nan_p(result) ? 0 : quotient % 128, MPFR_RNDN);
}

void lgamma(mpfr_ptr result, Arguments& a) {
  int sign = 0;
  mpfr_lgamma(result, &sign, a.x, MPFR_RNDN);
}

void gamma_sign(mpfr_ptr result, Arguments& a) {
  int sign = 0;
  mpfr_lgamma(result, &sign, a.x, MPFR_RNDN);
  const bool has_sign = mpfr_number_p(result) || (!mpfr_nan_p(a.x) && mpfr_sgn(a.x) > 0);
  mpfr_set_si(result, has_sign ? sign : 0, MPFR_RNDN);
}

std::vector<Function> make_functions() {
  using enum Takes;
  std::vector<Function> table = {
      {"acos", kX, {2, 4, 4}, of_x<mpfr_acos>},
      {"acosh", kX, {2, 4, 4}, of_x<mpfr_acosh>},
      {"acospi", kX, {2, 5, 5}, of_x<mpfr_acospi>},
      {"asin", kX, {2, 4, 4}, of_x<mpfr_asin>},
      {"asinh", kX, {2, 4, 4}, of_x<mpfr_asinh>},
      {"asinpi", kX, {2, 5, 5}, of_x<mpfr_asinpi>},
      {"atan", kX, {2, 5, 5}, of_x<mpfr_atan>},
      {"atan2", kXY, {2, 6, 6}, of_xy<mpfr_atan2>},
      {"atan2pi", kXY, {2, 6, 6}, of_xy<mpfr_atan2pi>},
      {"atanh", kX, {2, 5, 5}, of_x<mpfr_atanh>},
      {"atanpi", kX, {2, 5, 5}, of_x<mpfr_atanpi>},
      {"cbrt", kX, {2, 2, 2}, of_x<mpfr_cbrt>},
      {"ceil", kX, kExact, of_x<mpfr_rint_ceil>},
      {"copysign", kXY, kExact, in_double<copysign>},
      {"cos", kX, {2, 4, 4}, of_x<mpfr_cos>},
      {"cosh", kX, {2, 4, 4}, of_x<mpfr_cosh>},
      {"cospi", kX, {2, 4, 4}, of_x<mpfr_cospi>},
      {"erf", kX, {4, 16, 16}, of_x<mpfr_erf>},
      {"erfc", kX, {4, 16, 16}, of_x<mpfr_erfc>},
      {"exp", kX, {2, 3, 3}, of_x<mpfr_exp>},
      {"exp10", kX, {2, 3, 3}, of_x<mpfr_exp10>},
      {"exp2", kX, {2, 3, 3}, of_x<mpfr_exp2>},
      {"expm1", kX, {2, 3, 3}, of_x<mpfr_expm1>},
      {"fabs", kX, kExact, of_x<mpfr_abs>},
      {"fdim", kXY, kExact, of_xy<mpfr_dim>},
      {"floor", kX, kExact, of_x<mpfr_rint_floor>},
      {"fma", kXYZ, kExact, fma},
      {"fmax", kXY, kExact, in_double<larger>},
      {"fmin", kXY, kExact, in_double<smaller>},
      {"fmod", kXY, kExact, of_xy<mpfr_fmod>},
      {"fract", kX, kExact, fract, "fract(x, &second)"},
      {"fract_whole", kX, kExact, of_x<mpfr_rint_floor>, "fract(x, &second), second"},
      {"frexp", kX, kExact, in_double<frexp_fraction>, "frexp(x, &second_int)"},
      {"frexp_exponent", kX, kExact, in_double<frexp_exponent>, "frexp(x, &second_int), second_int", true},
      {"hypot", kXY, {2, 4, 4}, of_xy<mpfr_hypot>},
      {"ilogb", kX, kExact, in_double<ilogb>, "ilogb(x)", true},
      {"ldexp", kXN, kExact, of_xn<mpfr_mul_2si>},
      {"lgamma", kX, {2, 16, 16}, lgamma},
      {"lgamma_r", kX, {2, 16, 16}, lgamma, "lgamma_r(x, &second_int)"},
      {"lgamma_r_sign", kX, kExact, gamma_sign, "lgamma_r(x, &second_int), second_int", true},
      {"log", kX, {2, 3, 3}, of_x<mpfr_log>},
      {"log10", kX, {2, 3, 3}, of_x<mpfr_log10>},
      {"log1p", kX, {2, 2, 2}, of_x<mpfr_log1p>},
      {"log2", kX, {2, 3, 3}, of_x<mpfr_log2>},
      {"logb", kX, kExact, in_double<logb>},
      {"mad", kXYZ, kExact, fma},
      {"maxmag", kXY, kExact, in_double<maxmag>},
      {"minmag", kXY, kExact, in_double<minmag>},
      {"modf", kX, kExact, of_x<mpfr_frac>, "modf(x, &second)"},
      {"modf_whole", kX, kExact, of_x<mpfr_rint_trunc>, "modf(x, &second), second"},
      {"nextafter", kXY, kExact, nextafter},
      {"pow", kXY, {4, 16, 16}, of_xy<mpfr_pow>},
      {"pown", kXN, {4, 16, 16}, of_xn<mpfr_pow_si>},
      {"powr", kXY, {4, 16, 16}, powr},
      {"remainder", kXY, kExact, of_xy<mpfr_remainder>},
      {"remquo", kXY, kExact, of_xy<mpfr_remainder>, "remquo(x, y, &second_int)"},
      {"remquo_quotient", kXY, kExact, quotient_bits, "remquo(x, y, &second_int), second_int", true},
      {"rint", kX, kExact, of_x<mpfr_rint_roundeven>},
      {"rootn", kXN, {4, 16, 16}, of_xn<mpfr_rootn_si>},
      {"round", kX, kExact, of_x<mpfr_rint_round>},
      {"rsqrt", kX, {1, 2, 2}, rsqrt},
      {"sin", kX, {2, 4, 4}, of_x<mpfr_sin>},
      {"sincos", kX, {2, 4, 4}, of_x<mpfr_sin>, "sincos(x, &second)"},
      {"sincos_cosine", kX, {2, 4, 4}, of_x<mpfr_cos>, "sincos(x, &second), second"},
      {"sinh", kX, {2, 4, 4}, of_x<mpfr_sinh>},
      {"sinpi", kX, {2, 4, 4}, of_x<mpfr_sinpi>},
      {"sqrt", kX, kExact, of_x<mpfr_sqrt>},
      {"tan", kX, {2.5, 5, 5}, of_x<mpfr_tan>},
      {"tanh", kX, {2, 5, 5}, of_x<mpfr_tanh>},
      {"tanpi", kX, {2, 6, 6}, of_x<mpfr_tanpi>},
      {"tgamma", kX, {4, 16, 16}, of_x<mpfr_gamma>},
      {"trunc", kX, kExact, of_x<mpfr_rint_trunc>},

      {"clamp", kXYZ, kExact, clamp},
      {"degrees", kX, {2, 2, 2}, degrees},
      {"max", kXY, kExact, in_double<max>},
      {"min", kXY, kExact, in_double<min>},
      {"radians", kX, {2, 2, 2}, radians},
      {"sign", kX, kExact, in_double<sign>},
      {"step", kXY, kExact, in_double<step>},
  };
  for (const std::string family : {"half_", "native_"}) {
    table.insert(table.end(), {
                                  {family + "cos", kX, kReduced, of_x<mpfr_cos>},
                                  {family + "divide", kXY, kReduced, of_xy<mpfr_div>},
                                  {family + "exp", kX, kReduced, of_x<mpfr_exp>},
                                  {family + "exp10", kX, kReduced, of_x<mpfr_exp10>},
                                  {family + "exp2", kX, kReduced, of_x<mpfr_exp2>},
                                  {family + "log", kX, kReduced, of_x<mpfr_log>},
                                  {family + "log10", kX, kReduced, of_x<mpfr_log10>},
                                  {family + "log2", kX, kReduced, of_x<mpfr_log2>},
                                  {family + "powr", kXY, kReduced, powr},
                                  {family + "recip", kX, kReduced, recip},
                                  {family + "rsqrt", kX, kReduced, rsqrt},
                                  {family + "sin", kX, kReduced, of_x<mpfr_sin>},
                                  {family + "sqrt", kX, kReduced, of_x<mpfr_sqrt>},
                                  {family + "tan", kX, kReduced, of_x<mpfr_tan>},
                              });
  }
  return table;
}

}  // namespace

std::string Function::call() const {
  if (!expression.empty()) return expression;
  switch (takes) {
    case Takes::kX: return name + "(x)";
    case Takes::kXY: return name + "(x, y)";
    case Takes::kXN: return name + "(x, n)";
    case Takes::kXYZ: return name + "(x, y, z)";
  }
  return {};
}

const std::vector<Function>& functions() {
  static const std::vector<Function> table = make_functions();
  return table;
}

}  // namespace refcl::test
