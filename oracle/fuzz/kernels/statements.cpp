#include "oracle/fuzz/kernels/statements.hpp"

#include <span>

#include "oracle/fuzz/kernels/accesses.hpp"
#include "oracle/fuzz/kernels/expressions.hpp"

namespace refcl::fuzz {
namespace {

int width_between(Scope& scope, int least, int most) {
  std::vector<int> widths;
  std::ranges::copy_if(kWidths, std::back_inserter(widths), [&](int width) { return least <= width && width <= most; });
  return scope.random.among(widths);
}

std::string assignment_or_store(Scope& scope) {
  const std::string text = assignment(scope);
  return text.empty() ? store(scope) : text;
}

std::string constant_array(Scope& scope, const Type& type, const std::string& name, int length) {
  std::vector<std::string> elements(length);
  for (std::string& element : elements) element = literal(scope, type);
  ++scope.draft.constant_arrays;
  scope.draft.definitions.push_back(optional(fill("constant $0 $1[] = {$2};", {type, name, join(elements)})));
  scope.variables.push_back({name, type, Level::group, std::to_string(length), false, false});
  return assignment_or_store(scope);
}

std::vector<Variable> own_dense_variables(const Scope& scope) {
  std::vector<Variable> variables = own_variables(scope);
  std::erase_if(variables, [](const Variable& variable) { return variable.type.width == 3; });
  return variables;
}

}  // namespace

Variable hash_variable() { return {.name = "h", .type = kUint, .is_writable = false}; }

std::string mix(Scope& scope, const std::string& text, const Type& type) {
  std::string value = convert(scope, text, type, type.element());
  if (type.is_real()) value = fill("BITS($0, $1)", {type.element().as_unsigned(), value});
  return fill(type.bits() == 64 ? "h = h * 31 + (uint)((ulong)$0 * 0x100000001UL >> 32);" : "h = h * 31 + (uint)($0);",
              {value});
}

std::string observe(Scope& scope, std::size_t first) {
  std::string text;
  for (const Variable& variable : std::span(scope.variables).subspan(first)) {
    std::string line;
    if (variable.is_array() && variable.is_writable) {
      line =
          fill("for (int j = 0; j < $0; ++j) $1", {variable.length, mix(scope, variable.name + "[j]", variable.type)});
    } else if (variable.type.width > 1 || scope.chance(0.3)) {
      line = store_to(scope, variable.type, {"i", scope.draft.range.items(), "", variable.name},
                      element_of(scope, variable, Level::item));
    } else {
      line = mix(scope, element_of(scope, variable, Level::item), variable.type);
    }
    text += optional(line) + '\n';
  }
  return text;
}

std::string sequence(Scope& scope) {
  const std::size_t outer = scope.variables.size();
  std::string text;
  for (int count = std::min(scope.random.one_of({1, 1, 2, 2, 3, 4}), std::max(scope.draft.statements_left, 1));
       count > 0; --count)
    text += scope.statement();
  if (scope.chance(0.3)) text += optional(fill("h = h * 31 + $0;", {scope.random.below(99)})) + '\n';
  return text + observe(scope, outer);
}

std::string block(Scope scope) { return "{\n" + sequence(scope) + "}"; }

std::string define(Scope& scope, const Type& type, Level level, const std::string& value) {
  scope.variables.push_back({scope.draft.new_name("v"), type, level});
  return fill("$0 $1 = $2;", {type, scope.variables.back().name, value});
}

std::string combine(Scope& scope, const Type& type, const std::string& left, const std::string& right) {
  if (type.is_real()) return fill(scope.one_of({"$0 + $1", "$1 - $0", "$0 * ($2)(0.5f) + $1"}), {left, right, type});
  return wrapping(type, left, scope.one_of({"+", "+", "-", "^"}), right);
}

std::vector<Variable> own_variables(const Scope& scope) {
  std::vector<Variable> variables = scope.variables;
  std::erase_if(variables,
                [](const Variable& one) { return !one.is_writable || !one.is_private || one.level != Level::item; });
  return variables;
}

// A uniform start does not make a variable uniform.
std::string declaration(Scope& scope) {
  const Type type = scope.any_type();
  const Level level = scope.any_level();
  const std::string value = expression(scope, type, level);
  return define(scope, type, scope.random.one_of({level, Level::item}), value);
}

std::string assignment(Scope& scope) {
  Random& random = scope.random;
  std::vector<Variable> variables = scope.variables;
  std::erase_if(variables, [&](const Variable& one) { return !one.is_writable || one.level < scope.flow; });
  if (variables.empty()) return "";
  const Variable variable =
      random.among(std::span(variables).last(std::min(random.one_of<std::size_t>({3, 99}), variables.size())));
  Type type = variable.type;
  std::string target = element_of(scope, variable, variable.level);
  if (type.width > 1 && scope.chance(0.4)) {
    const int width = width_between(scope, 1, type.width);
    target += width == 1 && !scope.is_portable() && scope.chance(0.6)
                  ? fill("[$0]", {below(scope, variable.level, type.width)})
                  : swizzle(random.sample(type.width, width));
    type.width = width;
  }
  const Level level = scope.any_level(variable.level);
  const std::string value = expression(scope, type, level, random.one_of({0, 1, 1, 1, 2}));
  const std::string text = fill("$0 = $1", {target, scope.chance(0.7) ? combine(scope, type, target, value) : value});
  if (variable.level != Level::item || !scope.chance(0.1)) return text + ';';
  return fill("h += $0 $1 ($2, $3);",
              {condition(scope, Level::item), scope.one_of({"&&", "||"}), text, condition(scope, Level::item)});
}

std::string store(Scope& scope) {
  const Type type = scope.any_type();
  const Pattern pattern = own_pattern(scope);
  const std::string value = expression(scope, type, scope.any_level());
  if (type.width == 3 || !scope.chance(0.3)) return store_to(scope, type, pattern, value);
  const std::string element = fill("$0[$1]", {scope.draft.output(type, pattern.count, pattern.family), pattern.index});
  return pattern.guarded(fill("$0 = $1;", {element, combine(scope, type, element, value)}));
}

// A write to a narrower channel may be rounded either way.
std::string image_write(Scope& scope) {
  const char* scalar =
      scope.is_portable() ? scope.random.one_of({"float", "uint"}) : scope.random.one_of({"float", "uchar", "half"});
  const Type color = {Type{scalar} == kUint ? "uint" : "float", 4};
  const int width = scope.random.between(1, 20);
  return fill("write_image$0($1, (int2)(i % $2, i / $2), $3);",
              {color.is_real() ? "f" : "ui",
               scope.draft.image(scalar, true, width, (scope.draft.range.items() + width - 1) / width), width,
               expression(scope, color, Level::item, 0)});
}

std::string array(Scope& scope) {
  const Type type = scope.any_type();
  const std::string name = scope.draft.new_name("a");
  const int length = scope.random.one_of({2, 3, 4, 5, 8, 17, 17, scope.depth == 0 ? 300 : 2});
  const Level level = scope.random.one_of({scope.any_level(), Level::item});
  if (scope.chance(0.15)) return constant_array(scope, type, name, std::min(length, 5));
  std::string text;
  if (scope.chance(0.5)) {
    std::vector<std::string> elements(scope.random.between(1, 2));
    for (std::string& element : elements) element = expression(scope, type, scope.any_level(level), 0);
    text = fill("$0 $1[$2] = {$3};", {type, name, length, join(elements)});
  } else {
    const std::string value = combine(scope, type, fill("(($0)(j))", {type}), expression(scope, type, level, 0));
    text = fill("$0 $1[$2];\nfor (int j = 0; j < $2; ++j) $1[j] = $3;", {type, name, length, value});
  }
  scope.variables.push_back({name, type, level, std::to_string(length)});
  return text;
}

// Uses part of a private array as a vector, or as bytes.
std::string other_view(Scope& scope) {
  std::vector<Variable> arrays = own_dense_variables(scope);
  std::erase_if(arrays, [](const Variable& variable) { return !variable.is_array(); });
  if (arrays.empty()) return "";
  const Variable variable = scope.random.among(arrays);
  const Type type = variable.type;
  const int count = std::stoi(variable.length) * type.width;
  if (!type.is_real() && scope.chance(0.5)) {
    const std::string byte =
        fill("((uchar*)$0)[$1]", {variable.name, below(scope, Level::item, count * type.bits() / 8)});
    return fill("h += $0;\n$0 = $1;", {byte, expression(scope, {"uchar"}, Level::item, 0)});
  }
  const int width = width_between(scope, 2, count);
  const auto place = [&] {
    return fill("($0*)$1 + $2", {type.scalar, variable.name, below(scope, Level::item, count - width + 1)});
  };
  return fill("vstore$0(vload$0(0, $1), 0, $2);", {width, place(), place()});
}

// Two of a new type, one of which is copied whole. Without padding, it can go to and from a buffer.
std::string structure(Scope& scope) {
  Draft& draft = scope.draft;
  const bool is_packed = scope.chance(0.4);
  std::array<Type, 3> types = {scope.any_type(), scope.any_type(), scope.any_type()};
  if (is_packed) types.fill(types[0].element());
  const std::string tag = draft.new_name("Record");
  const int length = scope.random.between(2, 4);
  const int scalars = draft.range.items() * (length + 2);
  draft.definitions.push_back(
      optional(fill("typedef struct { $0 a; $1 b[$2]; $3 c; } $4;", {types[0], types[1], length, types[2], tag})));

  const auto field = [&](int index) { return expression(scope, types[index], scope.any_level(), 0); };
  const auto initializer = [&] {
    return is_packed && scope.chance(0.6) ? fill("((global const $0*)$1)[i]", {tag, draft.input(types[0], scalars)})
                                          : fill("{$0, {$1}, $2}", {field(0), field(1), field(2)});
  };
  const std::string pair = draft.new_name("s");
  std::string text = fill("$0 $1[2];\n{ $0 t = $2; $1[0] = t; }\n{ $0 t = $3; $1[1] = t; }\n",
                          {tag, pair, initializer(), initializer()});
  const std::string chosen = fill("$0[$1]", {pair, scope.one_of({"0", "g % 2", "u % 2", "u / 8 % 2"})});
  const std::vector<Variable> fields = {{chosen + ".a", types[0]},
                                        {chosen + ".b", types[1], Level::item, std::to_string(length)},
                                        {chosen + ".c", types[2]}};
  if (scope.may_nest()) text += block(scope.inner(Level::group, fields)) + '\n';
  text += optional(fill("if ($0) $1[$2] = $1[$3];", {condition(scope, scope.any_level()), pair,
                                                     below(scope, Level::item, 2), below(scope, Level::item, 2)}));
  if (is_packed)
    text += '\n' + optional(fill("((global $0*)$1)[i] = $2;", {tag, draft.output(types[0], scalars, tag), chosen}));
  scope.variables.insert(scope.variables.end(), fields.begin(), fields.end());
  return text;
}

// One that is chosen at run time from two arrays, two buffers or two address spaces.
std::string pointer(Scope& scope) {
  Draft& draft = scope.draft;
  const std::string name = draft.new_name("p");
  const int items = draft.range.items();
  const std::string choice = condition(scope, scope.any_level());
  Type type = scope.any_type().dense();
  std::string text;
  if (std::vector<Variable> variables = own_dense_variables(scope); !variables.empty() && scope.chance(0.6)) {
    const Variable first = scope.random.among(variables);
    type = first.type;
    std::erase_if(variables, [&](const Variable& variable) { return variable.type != type; });
    const std::string second = draft.target.offers("__opencl_c_generic_address_space") && scope.chance(0.3)
                                   ? fill("($0*)($1 + i)", {type, draft.output(type, items, name)})
                                   : '&' + element_of(scope, scope.random.among(variables), Level::item);
    text = fill("$0* $1 = $2 ? &$3 : $4;\n", {type, name, choice, element_of(scope, first, Level::item), second});
  } else {
    text = fill("global $0* $1 = $2 ? $3 + i : $4 + $5;\n",
                {type, name, choice, draft.output(type, items, name), draft.output(type, items, name + " too"),
                 scope.one_of({"i", "i", fill("($0 - i)", {items - 1})})});
  }
  const std::string target = fill("(*$0)", {name});
  const std::string value = combine(scope, type, target, expression(scope, type, Level::item, 0));
  scope.variables.push_back({.name = target, .type = type, .is_private = false});
  return text + optional(fill("*$0 = $1;", {name, value}));
}

// A built-in that writes through a pointer.
std::string second_result(Scope& scope) {
  const Type type = scope.any_type();
  const std::string function = scope.one_of({"fract", "modf", "frexp", "sincos"});
  if (!type.is_real() || type.width > 4 || (function == "sincos" && scope.is_portable())) return "";
  const std::string argument = expression(scope, type, Level::item, 0);
  const Type second = function == "frexp" ? Type{"int", type.width} : type;
  const std::string text = define(scope, second, Level::item, fill("($0)(0)", {second}));
  const std::string call = fill("$0($1, &$2)", {function, argument, scope.variables.back().name});
  return text + '\n' + define(scope, type, Level::item, replaceable(type, call));
}

// A value with a rounding error goes where nothing reads it, so that the judge can hold it to its bound.
std::string rounded_store(Scope& scope) {
  const Type type = scope.any_type().dense();
  if (!type.is_real() || type.width > 4 || !scope.is_portable()) return "";
  return fill("$0[i] = $1;", {scope.draft.output(type, scope.draft.range.items(), scope.draft.new_name("rounded")),
                              approximation(scope, type, Level::item, 0)});
}

}  // namespace refcl::fuzz
