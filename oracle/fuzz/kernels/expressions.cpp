#include "oracle/fuzz/kernels/expressions.hpp"

#include <fmt/format.h>

#include "oracle/fuzz/kernels/accesses.hpp"
#include "oracle/fuzz/kernels/operations.hpp"
#include "support/words.hpp"

namespace refcl::fuzz {
namespace {

std::string id_of_level(Scope& scope, Level level) {
  const std::string number = scope.draft.known(scope.random.below(9));
  if (level == Level::group)
    return scope.one_of(
        {number, "g", "ls", "get_group_id(0)", "get_group_id(1)", "get_local_size(0)", "get_num_groups(0)"});
  if (level == Level::sub_group)
    return scope.one_of({number, "get_sub_group_id()", "get_sub_group_id()", "get_sub_group_size()"});
  if (scope.counts_by_sub_group()) return scope.one_of({number, "i", "i", "u", "l", "get_sub_group_local_id()"});
  return scope.one_of({number, "i", "i", "u", "l", "l", "get_global_id(0)", "get_global_id(1)", "get_local_id(0)",
                       "get_local_id(u % 4)"});
}

// Mostly a recent one.
Variable recent_variable(Scope& scope, const std::vector<Variable>& variables, const Type& type) {
  std::vector<Variable> fitting;
  std::ranges::copy_if(variables, std::back_inserter(fitting), [&](const Variable& one) { return one.type == type; });
  if (!fitting.empty() && scope.chance(0.4)) return scope.random.among(fitting);
  const std::size_t recent = std::min(scope.random.one_of<std::size_t>({2, 4, 99}), variables.size());
  return scope.random.among(std::span(variables).last(recent));
}

std::string leaf(Scope& scope, const Type& type, Level level) {
  std::vector<Variable> variables = scope.variables;
  std::erase_if(variables, [&](const Variable& variable) { return variable.level > level; });
  if (!variables.empty() && scope.chance(0.65)) {
    // Not so often an array that indices nest for ever.
    if (const Variable variable = recent_variable(scope, variables, type); !variable.is_array() || scope.chance(0.7))
      return convert(scope, element_of(scope, variable, level), variable.type, type);
  }
  if (scope.chance(0.4)) {
    const Type source = scope.chance(0.8) ? type : scope.any_type();
    return convert(scope, load_from(scope, source, shared_pattern(scope, level)), source, type);
  }
  if (scope.chance(0.6)) return convert(scope, fill("((int)$0)", {id_of_level(scope, level)}), kInt, type);
  return literal(scope, type);
}

// The result of as_type is implementation-defined if the number of components changes.
std::string reinterpret(Scope& scope, const Type& type, Level level, int depth) {
  std::vector<Type> sources;
  for (const Scalar& scalar : kScalars) {
    for (const int width : kWidths) {
      if (scalar.name != "half" && width != 3 && scalar.bits * width == type.bits() * type.width &&
          scope.draft.offers(scalar) && (!scope.is_portable() || width == type.width))
        sources.push_back({scalar.name, width});
    }
  }
  if (type.width == 3 || !scope.has("vectors")) sources = {type.as_unsigned(), type};
  const Type source = scope.random.among(sources);
  std::string text = expression(scope, source, level, depth);
  if (source.is_real()) text = fill("BITS($0, $1)", {source.as_unsigned(), text});
  return fill(type.is_real() ? "NUMBER($0, as_$0($1))" : "as_$0($1)", {type, text});
}

// Puts a vector together, or takes one apart. A subscript on a vector is Clang's extension.
std::string rearrange(Scope& scope, const Type& type, Level level, int depth) {
  if (type.width == 1) {
    const Type whole = scope.draft.types.back();
    const std::string text = expression(scope, whole, level, depth);
    if (scope.is_portable()) return convert(scope, text, whole, type);
    return convert(scope, fill("$0[$1]", {text, below(scope, level, whole.width)}), whole.element(), type);
  }
  if (type.width != 3 && scope.chance(0.3)) {
    return fill("shuffle($0, $1)",
                {expression(scope, type, level, depth), expression(scope, type.as_unsigned(), level, 0)});
  }
  const auto part = [&](int width) { return expression(scope, {type.scalar, width}, scope.any_level(level), 0); };
  return fill("($0)($1, $2)", {type, part((type.width + 1) / 2), part(type.width / 2)});
}

// Normalized channels and coordinates have rounding errors.
std::string read_image(Scope& scope, const Type& type, Level level) {
  struct Format {
    std::string_view channel;
    std::string_view result;
    std::string_view suffix;
  };
  constexpr auto kFormats = std::to_array<Format>({{"float", "float", "f"},
                                                   {"half", "float", "f"},
                                                   {"short", "int", "i"},
                                                   {"uint", "uint", "ui"},
                                                   {"uchar", "float", "f"}});
  Draft& draft = scope.draft;
  const Format format = scope.random.among(std::span(kFormats).first(kFormats.size() - (scope.is_portable() ? 1 : 0)));
  const int width = scope.random.between(1, 9);
  const std::string image = draft.image(format.channel, false, width, scope.random.between(1, 9));
  std::string sampler;
  std::string place;
  if (scope.is_portable() || scope.chance(0.5)) {
    sampler = fill("CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_$0 | CLK_FILTER_NEAREST",
                   {scope.one_of({"CLAMP", "CLAMP_TO_EDGE"})});
    place = fill("(int2)($0, $1) - 1", {below(scope, level, 12), below(scope, level, 5)});
  } else {
    sampler = fill("CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_$0 | CLK_FILTER_$1",
                   {scope.one_of({"CLAMP", "CLAMP_TO_EDGE", "REPEAT", "MIRRORED_REPEAT"}),
                    format.suffix == "f" && scope.chance(0.6) ? "LINEAR" : "NEAREST"});
    place = fill("(float2)($0, $1) * 0.11f", {expression(scope, kFloat, level, 0), below(scope, level, 12)});
  }
  const std::string name = draft.new_name("sampler");
  ++draft.samplers;
  draft.definitions.push_back(optional(fill("constant sampler_t $0 = $1;", {name, sampler})));
  return convert(scope, fill("read_image$0($1, $2, $3)", {format.suffix, image, name, place}), {format.result, 4},
                 type);
}

std::string operand(Scope& scope, const Type& type, Level level, int depth) {
  return expression(scope, type, scope.chance(0.7) ? level : scope.any_level(level), depth);
}

std::string apply(Scope& scope, Operations group, const Type& type, Level level, int depth) {
  const std::string_view form = scope.random.among(forms_of(group, type, scope.draft.target));
  const auto if_named = [&](std::string_view name) {
    return form.find(name) != std::string_view::npos ? operand(scope, type, level, depth) : "";
  };
  return fill(form,
              {if_named("$a"), if_named("$b"), if_named("$c"), type, type.as_unsigned(), Type{"int", type.width},
               level == Level::item ? "u" : "g"},
              "abcTUIn");
}

std::string division(Scope& scope, const Type& type, Level level, int depth) {
  const std::string dividend = operand(scope, type, level, depth);
  const std::string sign = scope.one_of({"/", "%"});
  const std::string divisor = operand(scope, type, level, depth);
  if (scope.is_portable()) return fill("($0 >> 1) $1 ($2 | ($3)(1))", {dividend, sign, divisor, type});
  // Clang folds a quotient of two constants before refcl can define it.
  return fill("$0 $1 $2", {wrapping(type, convert(scope, "g", kUint, type), "+", dividend), sign, divisor});
}

std::string operation(Scope& scope, const Type& type, Level level, int depth) {
  const bool is_real = type.is_real();
  const auto next = [&] { return operand(scope, type, level, depth); };
  if (scope.chance(0.12)) return fill("$0 ? $1 : $2", {condition(scope, level, 0), next(), next()});
  if (scope.has("vectors") && scope.chance(0.15)) return rearrange(scope, type, level, depth);
  // A small integer reads as a denormal.
  if (scope.has("as_type") && (!is_real || scope.draft.target.device.keeps_denormals) && scope.chance(0.2))
    return reinterpret(scope, type, level, depth);
  if (scope.has("images") && scope.chance(0.1)) return read_image(scope, type, level);
  if (!is_real && scope.has("division") && scope.chance(0.3)) return division(scope, type, level, depth);
  if (is_real && type.width <= 4 && scope.has("maths") && !scope.is_portable() && scope.chance(0.4))
    return approximation(scope, type, level, depth);
  if (scope.has("built_ins") && scope.chance(0.5)) return apply(scope, Operations::built_ins, type, level, depth);
  if (is_real || scope.chance(0.5)) return apply(scope, Operations::operators, type, level, depth);
  const std::string left = next();
  const std::string sign = scope.one_of({"+", "+", "-", "*"});
  return wrapping(type, left, sign, next());
}

// Whole vectors, single lanes, and runs of lanes.
std::string test_of_id(Scope& scope) {
  const int cut = scope.random.below(scope.draft.range.items());
  const int lanes = scope.random.one_of({1, 2, 4, 8, 16});
  const std::string form =
      scope.one_of({"(i < $3)", "(u >= $0)", "(i != $0)", "((u & $1) != 0)", "(l % $2 == 0)", "(l >= $1)"});
  return fill(form, {cut, lanes, lanes + 1, scope.draft.known(cut)});
}

std::string comparison(Scope& scope, Level level) {
  if (scope.chance(0.5)) {
    return fill("($0 % $1 $2 1)",
                {expression(scope, kUint, level, 0), scope.random.between(2, 5), scope.one_of({"==", "!=", "!="})});
  }
  const Type type = scope.any_type();
  const std::string text =
      fill("($0 $1 $2)", {expression(scope, type, level, 0), scope.one_of({"<", "<", ">", "<=", ">=", "!="}),
                          expression(scope, type, scope.any_level(level), 0)});
  return type.width == 1 ? text : fill("($0$1 != 0)", {scope.one_of({"any", "all"}), text});
}

}  // namespace

std::string literal(Scope& scope, const Type& type) {
  const auto element = [&]() -> std::string {
    if (type.is_real()) {
      if (scope.chance(0.5)) return scope.one_of({"0.5f", "1.0f", "-1.0f", "0.0f", "-0.0f"});
      // A compiler may round a decimal constant either way, so those of a portable kernel are exact.
      return scope.is_portable() ? fmt::format("{:.6f}f", scope.random.between(-576, 576) / 64.)
                                 : fmt::format("{:.3f}f", scope.random.between(-9000, 9000) / 1000.);
    }
    if (!scope.chance(0.25)) return std::to_string(scope.random.below(18));
    const std::uint64_t all = UINT64_MAX >> (64 - type.bits());
    return fmt::format("{:#x}{}", scope.random.one_of({all / 2, all / 2 + 1, all, scope.random.bits() & all}),
                       type.bits() == 64 ? "UL" : "U");
  };
  std::vector<std::string> elements(scope.chance(0.5) ? type.width : 1);
  for (std::string& text : elements) text = fill("($0)$1", {type.scalar, element()});
  return fill(type.width > 1 ? "(($0)($1))" : "($1)", {type, join(elements)});
}

std::string approximation(Scope& scope, const Type& type, Level level, int depth) {
  return apply(scope, Operations::maths, type, level, depth);
}

std::string swizzle(const std::vector<int>& components) { return fmt::format(".s{:x}", fmt::join(components, "")); }

std::string convert(Scope& scope, std::string text, const Type& source, const Type& target) {
  const Type middle = {target.scalar, source.width == 1 ? 1 : target.width};
  if (source.width != middle.width) {
    std::vector<int> components(middle.width);
    for (int& component : components) component = scope.random.below(source.width);
    text = fill("($0)$1", {text, swizzle(components)});
  }
  if (source.scalar != target.scalar) {
    const bool must_saturate = scope.is_portable() && source.is_real() && !target.is_real();
    if (middle.width == 1 && !must_saturate && scope.chance(0.7)) {
      text = fill("(($0)$1)", {middle, text});
    } else {
      text = fill(
          "convert_$0$1$2($3)",
          {middle, must_saturate || (!target.is_real() && scope.chance(0.5)) ? "_sat" : "",
           scope.has("built_ins") && scope.chance(0.3) ? scope.one_of({"_rte", "_rtz", "_rtp", "_rtn"}) : "", text});
    }
  }
  return middle == target ? text : fill("(($0)($1))", {target, text});
}

std::string below(Scope& scope, Level level, const Word& limit) {
  if (int number = 0; parse_number(limit.text, number) && scope.chance(0.15))
    return fill("$0u", {scope.random.below(number)});
  return fill("($0 % $1)", {expression(scope, kUint, scope.any_level(level), 0), limit});
}

std::string element_of(Scope& scope, const Variable& variable, Level level) {
  return variable.is_array() ? fill("$0[$1]", {variable.name, below(scope, level, variable.length)}) : variable.name;
}

std::string wrapping(const Type& type, const std::string& left, std::string_view sign, const std::string& right) {
  if (type.width > 1) return fill("as_$0(as_$1($2) $3 as_$1($4))", {type, type.as_unsigned(), left, sign, right});
  return fill("($0)(($1)$2 $3 ($1)$4)", {type, type.bits() == 64 ? "ulong" : "uint", left, sign, right});
}

std::string replaceable(const Type& type, const std::string& text) { return optional(text, fill("(($0)(1))", {type})); }

std::string expression(Scope& scope, const Type& type, Level level, int depth) {
  if (depth == 0 || !scope.chance(0.8)) return replaceable(type, leaf(scope, type, level));
  return replaceable(type, fill("(($0)($1))", {type, operation(scope, type, level, depth - 1)}));
}

std::string condition(Scope& scope, Level level, int depth) {
  if (depth == 0 || !scope.chance(0.25))
    return optional(level == Level::item && scope.chance(0.45) ? test_of_id(scope) : comparison(scope, level), "true");
  const std::string form = scope.one_of({"($0 && $1)", "($1 || $0)", "($1 && !$0)", "($0 != $1)"});
  const auto part = [&](Level of) { return condition(scope, of, scope.random.below(2)); };
  return optional(fill(form, {part(level), part(scope.any_level(level))}), "true");
}

}  // namespace refcl::fuzz
