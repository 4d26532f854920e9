#include "oracle/fuzz/kernels/control.hpp"

#include "oracle/fuzz/kernels/expressions.hpp"
#include "oracle/fuzz/kernels/statements.hpp"

namespace refcl::fuzz {
namespace {

using Words = std::vector<std::string>;

const Words kLoopJumps = {"break;", "continue;"};

std::string linear(const Words& parts, const Words& sizes) {
  std::string text = parts.back();
  for (std::size_t d = parts.size() - 1; d-- > 0;) text = fill("($0) * $1 + $2", {text, sizes[d], parts[d]});
  return text;
}

Words for_each_dimension(const Scope& scope, std::string_view function) {
  Words calls;
  for (std::size_t d = 0; d < scope.draft.range.size.size(); ++d) calls.push_back(fill("$0($1)", {function, d}));
  return calls;
}

std::string local_id(Scope& scope) {
  if (scope.counts_by_sub_group()) return "get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id()";
  const std::string sum =
      linear(for_each_dimension(scope, "get_local_id"), for_each_dimension(scope, "get_local_size"));
  return scope.draft.target.has_c2_functions() && scope.chance(0.5) ? optional("get_local_linear_id()", sum) : sum;
}

std::string global_id(Scope& scope, std::string_view type) {
  if (scope.counts_by_sub_group()) return "get_group_id(0) * get_local_size(0) + " + local_id(scope);
  const Range& range = scope.draft.range;
  Words parts;
  Words sizes;
  for (std::size_t d = 0; d < range.size.size(); ++d) {
    // A large offset makes the 32-bit difference wrap, which an int must not.
    const std::string_view cast = type == "int" && range.offset[d] > 1U << 30 ? "uint" : type;
    parts.push_back(
        fill(range.offset[d] != 0 ? "(($0)get_global_id($1) - ($0)get_global_offset($1))" : "(($0)get_global_id($1))",
             {cast, d}));
    sizes.push_back(std::to_string(range.size[d]));
  }
  if (scope.draft.target.has_c2_functions() && scope.chance(0.25))
    return optional("get_global_linear_id()", linear(parts, sizes));
  for (std::size_t d = 0; d + 1 < sizes.size(); ++d) sizes[d] = scope.draft.known(range.size[d]);
  return linear(parts, sizes);
}

// Any, if none is named.
std::string jump_among(Scope& scope, const Words& wanted) {
  std::vector<std::pair<std::string, Level>> jumps(scope.jumps.begin(), scope.jumps.end());
  std::erase_if(jumps, [&](const auto& one) {
    return scope.flow > one.second || (!wanted.empty() && std::ranges::count(wanted, one.first) == 0);
  });
  if (jumps.empty()) return "";
  const auto [text, allowed] = scope.random.among(jumps);
  const Level level = scope.chance(0.7) ? allowed : scope.any_level(allowed);
  std::string test = condition(scope, level);
  if (text.find("return") != std::string::npos)
    test += " && " + condition(scope, level, 0);  // or little else would run
  std::string last;
  if (Scope inner = scope.inner(level); scope.chance(0.4)) {
    last = assignment(inner);
    if (last.empty()) last = store(scope);
  }
  return fill("if ($0) {\n$1\n$2\n}", {test, optional(last), text});
}

// Without its braces. A loop that all enter alike may still be left by a few.
std::string loop_body(Scope& scope, Level level, const std::vector<Variable>& variables) {
  Scope inner = scope.inner(std::max(level, scope.any_level()), variables, kLoopJumps);
  const Words parts = {scope.chance(0.4) ? optional(jump_among(inner, kLoopJumps)) : "", block(inner),
                       scope.chance(0.7) ? optional("h = h * 31 + 1;") : ""};
  std::string text;
  for (const int index : scope.random.sample(3, 3)) text += parts[index] + '\n';
  return text;
}

// The kernel's arguments and local arrays that a function needs, as parameters and as arguments.
void pass_on(const Draft& draft, const std::string& body, Words& parameters, Words& passed) {
  const auto names = names_in(body);
  const auto add = [&](const std::string& type, const std::string& name) {
    if (!names.contains(name)) return;
    parameters.push_back(fill("$0 $1", {type, name}));
    passed.push_back(name);
  };
  for (const Argument& argument : draft.arguments) add(argument.declared_as, argument.name);
  for (const LocalArray& array : draft.local_arrays) add(fill("local $0*", {array.type}), array.name);
}

}  // namespace

std::string id_variables(Scope& scope, const std::string& body) {
  const auto names = names_in(body);
  std::string text;
  const auto declare = [&](std::string_view type, std::string_view name, const std::string& value) {
    if (names.contains(name)) text += optional(fill("const $0 $1 = $2;", {type, name, value})) + '\n';
  };
  declare("int", "i", global_id(scope, "int"));
  declare("uint", "u", global_id(scope, "uint"));
  declare("size_t", "z", global_id(scope, "size_t"));
  declare("uint", "l", local_id(scope));
  declare("uint", "ls", join(for_each_dimension(scope, "get_local_size"), " * "));
  declare("uint", "g", linear(for_each_dimension(scope, "get_group_id"), for_each_dimension(scope, "get_num_groups")));
  return text;
}

std::string branch(Scope& scope) {
  if (!scope.may_nest()) return "";
  Level level = scope.any_level();
  std::string text = fill("if ($0) $1", {condition(scope, level), block(scope.inner(level))});
  if (scope.chance(0.2)) {
    const Level other = scope.any_level();
    level = std::max(level, other);
    text += optional(fill(" else if ($0) $1", {condition(scope, other), block(scope.inner(level))}));
  }
  return scope.chance(0.5) ? text + optional(" else " + block(scope.inner(level))) : text;
}

std::string switch_statement(Scope& scope) {
  if (!scope.may_nest()) return "";
  const Level level = scope.any_level();
  Words labels;
  for (const int value : scope.random.sample(5, 3)) labels.push_back(fill("case $0:", {value}));
  const std::string other = scope.one_of({"default:", "case 9:"});
  labels.insert(labels.begin() + scope.random.below(4), other);
  std::string text = fill("switch ($0 % 5) {\n", {expression(scope, kUint, level, 0)});
  for (const std::string& label : labels) {
    const std::string body =
        scope.may_nest() && scope.chance(0.6) ? block(scope.inner(level, {}, {"break;"})) : "h += 7;";
    text += optional(fill("$0 $1$2", {label, body, scope.chance(0.7) ? " break;" : ""})) + '\n';
  }
  return text + '}';
}

// The counter and a second value are uniform in each round, but need not be after the loop.
std::string counted_loop(Scope& scope) {
  if (!scope.may_nest()) return "";
  Draft& draft = scope.draft;
  const Level level = scope.any_level();
  const std::string counter = draft.new_name("k");
  const std::string end = draft.new_name("n");
  const std::string limit = level > Level::group || scope.chance(0.2)
                                ? fill("($0 + 3) % 6", {expression(scope, kUint, level, 0)})
                                : draft.known(scope.random.one_of({0, 1, 2, 3, 3, 4, 4, 5, 5}));
  std::string text = fill("int $0 = 0, $1 = $2;\n", {counter, end, limit});
  std::vector<Variable> variables = {{counter, kInt, Level::group, "", false}};
  std::string step = "++" + counter;
  const std::string more = scope.chance(0.25) ? " && " + condition(scope, level, 0) : "";
  if (scope.chance(0.4)) {
    const std::string second = draft.new_name("w");
    const Type type = scope.any_type();
    text += optional(fill("$0 $1 = $2;", {type, second, expression(scope, type, Level::group, 0)})) + '\n';
    const std::string next = combine(scope, type, second, convert(scope, counter, kInt, type));
    step = fill("($0$1)", {optional(fill("$0 = $1, ", {second, next})), step});
    variables.push_back({second, type, Level::group, "", false});
  }
  const std::string body = loop_body(scope, level, variables);
  for (const Variable& variable : variables) {
    if (scope.chance(0.7))
      scope.variables.push_back({.name = variable.name, .type = variable.type, .is_writable = false});
  }
  const std::string form =
      scope.one_of({"for (; $k < $n$m; $s) {\n$b}", "for (; $k < $n$m; $s) {\n$b}", "while ($s <= $n$m) {\n$b}",
                    "do {\n$b} while ($s < $n$m);", "for (;;) {\nif ($s > $n) break;\n$b}"});
  return text + fill(form, {counter, end, more, step, body}, "knmsb");
}

// An index or a pointer goes through a buffer.
std::string walking_loop(Scope& scope) {
  if (!scope.may_nest()) return "";
  Draft& draft = scope.draft;
  const int items = draft.range.items();
  const Type type = scope.any_type().dense();
  const std::string name = draft.new_name("p");
  Level level = scope.any_level();
  Variable element = {.name = fill("(*$0)", {name}), .type = type, .is_private = false};
  std::string head;
  if (const int shape = scope.random.below(3); shape == 0) {
    const int count = scope.random.between(1, 3 * items);
    level = Level::item;
    head = fill("$0 $1 = i; $1 < $2; $1 += $3",
                {scope.one_of({"int", "uint", "size_t"}), name, draft.known(count), draft.known(items)});
    element.name = fill("$0[$1]", {draft.output(type, count, name), name});
  } else if (shape == 1) {
    element.level = scope.any_level(level);
    element.is_writable = false;
    head = fill("global const $0 *$1 = $2 + $3, *$1_end = $2 + 4 + $4; $1 != $1_end; ++$1",
                {type, name, draft.input(type, 8), below(scope, element.level, 5), below(scope, level, 5)});
  } else {
    head = fill("global $0 *$1 = $2 + i, *$1_end = $1 + $3 * $4; $1 < $1_end; $1 += $5",
                {type, name, draft.output(type, 4 * items, name), below(scope, level, 4), items, draft.known(items)});
  }
  const std::string use =
      element.is_writable && scope.chance(0.5)
          ? fill("$0 = $1;",
                 {element.name, combine(scope, type, element.name, expression(scope, type, Level::item, 0))})
          : mix(scope, element.name, type);
  return fill("for ($0) {\n$1\n$2}", {head, optional(use), loop_body(scope, level, {element})});
}

std::string jump(Scope& scope) { return jump_among(scope, {}); }

// Out of nested blocks, or from one arm of a branch into the other.
std::string forward_goto(Scope& scope) {
  if (!scope.may_nest()) return "";
  const Level level = scope.any_level();
  const std::string label = scope.draft.new_name("label");
  const Words exits = {fill("goto $0;", {label})};
  Scope inner = scope.inner(level, {}, exits);
  const std::string skipped =
      fill("{\n$0$1\n$2}", {sequence(inner), optional(jump_among(inner, exits)), inner.statement()});
  if (scope.chance(0.5)) return fill("$0\n$1:;", {skipped, label});
  return fill("if ($0) $1 else {\n$2: $3\n}", {condition(scope, level), skipped, label, block(scope.inner(level))});
}

std::string irreducible_loop(Scope& scope) {
  if (!scope.may_nest()) return "";
  Draft& draft = scope.draft;
  const Level level = scope.any_level();
  Scope inner = scope.inner(level);
  inner.may_repeat = true;
  return fill("int $0 = $3;\nif ($4) goto $2;\n$1: $5\n$2: $6\nif ($0-- > 0) goto $1;",
              {draft.new_name("k"), draft.new_name("label"), draft.new_name("label"), below(scope, level, 4),
               condition(scope, level), block(inner), block(inner)});
}

// Defines a function and calls it, once or twice.
std::string call(Scope& scope) {
  if (!scope.may_nest()) return "";
  Draft& draft = scope.draft;
  const Type type = scope.any_type();
  const std::string name = draft.new_name("function");
  const Variable value = {draft.new_name("v"), scope.any_type(), scope.any_level()};
  Scope inner = {draft, {hash_variable(), value}, std::max(scope.flow, scope.any_level()), {}, scope.depth + 1, true};
  Words parameters = {"uint h", fill("$0 $1", {value.type, value.name})};
  Words passed = {"h", ""};
  if (const std::vector<Variable> variables = own_variables(scope); !variables.empty()) {
    const Variable lent = scope.random.among(variables);
    const std::string pointer = draft.new_name("p");
    inner.variables.push_back(
        {lent.is_array() ? pointer : fill("(*$0)", {pointer}), lent.type, Level::item, lent.length});
    parameters.push_back(fill("$0$1* $2", {scope.one_of({"", "private "}), lent.type, pointer}));
    passed.push_back(fill("(private $0*)$1$2", {lent.type, lent.is_array() ? "" : "&", lent.name}));
  }

  inner.jumps[fill("return $0;", {convert(scope, "h", kUint, type)})] = inner.flow;
  std::string body = sequence(inner);
  Scope of_value = {draft, {hash_variable(), value}};
  body += observe(of_value, 1);
  const std::string hash = convert(scope, "(h % 99)", kUint, type);
  body += fill("return $0;", {combine(scope, type, hash, expression(inner, type, Level::item))});
  body = id_variables(scope, body) + body;
  pass_on(draft, body, parameters, passed);
  draft.definitions.push_back(optional(fill(
      "$0$1 $2($3) {\n$4\n}", {scope.one_of({"__attribute__((noinline)) ", "__attribute__((noinline)) static ", ""}),
                               type, name, join(parameters), body})));

  const auto invocation = [&] {
    passed[1] = expression(scope, value.type, value.level, 0);
    return replaceable(type, fill("$0($1)", {name, join(passed)}));
  };
  std::string text = define(scope, type, Level::item, invocation());
  if (!scope.chance(0.3)) return text;
  return text + '\n' +
         optional(fill("if ($0) $1 = $2;", {condition(scope, inner.flow), scope.variables.back().name, invocation()}));
}

}  // namespace refcl::fuzz
