#include "oracle/fuzz/kernels/cooperation.hpp"

#include "oracle/fuzz/kernels/accesses.hpp"
#include "oracle/fuzz/kernels/expressions.hpp"
#include "oracle/fuzz/kernels/statements.hpp"

namespace refcl::fuzz {
namespace {

constexpr const char* kLocalBarrier = "barrier(CLK_LOCAL_MEM_FENCE);\n";
constexpr const char* kSubGroupSize = "get_sub_group_size()";
// Where all use the same one, the order makes no difference to the memory.
constexpr std::array kCommuting = {"add", "add", "sub", "min", "max", "and", "or", "xor"};

std::string local_array(Scope& scope, const Type& type, int count) {
  Draft& draft = scope.draft;
  std::string name = draft.new_name("shared");
  if (scope.chance(0.5)) {
    draft.local_arrays.push_back({name, type, count});
  } else {
    draft.arguments.push_back(
        {Argument::Kind::local, name, fill("local $0*", {type}), type.scalar, count * type.room()});
  }
  return name;
}

std::string define_result(Scope& scope, const Type& type, Level level, const std::string& call) {
  return define(scope, type, level, replaceable(type, call));
}

// A variable that is assigned between other statements. They are all one piece, which the variable outlives.
std::string define_through(Scope& scope, const Type& type, const std::string& statements, const std::string& value,
                           const std::string& after = "") {
  const std::string text = define(scope, type, Level::item, fill("($0)(1)", {type}));
  return text + '\n' + optional(fill("$0$1 = $2;\n$3", {statements, scope.variables.back().name, value, after}));
}

// A signed sum may overflow, and a floating-point one depends on the order of its terms.
Type type_to_fold(Scope& scope, std::string_view operation) {
  const Type type = scope.any_type().element();
  if (!scope.is_portable()) return type.is_real() || type.bits() >= 32 ? type : kInt;
  const Type integer = type.is_real() || type.bits() < 32 ? kInt : type;
  return operation == "add" || operation == "mul" ? integer.as_unsigned() : integer;
}

std::string collective(Scope& scope, std::string_view team, Level level) {
  if (scope.flow > level) return "";
  const std::string operation = scope.one_of({"add", "add", "min", "max"});
  const Type type = type_to_fold(scope, operation);
  const std::string value = expression(scope, type, Level::item);
  const std::string kind = scope.one_of({"reduce", "reduce", "scan_inclusive", "scan_exclusive", "broadcast", "vote"});
  if (kind == "vote") {
    return define_result(scope, kInt, level,
                         fill("($0_$1($2) != 0)", {team, scope.one_of({"any", "all"}), condition(scope, Level::item)}));
  }
  if (kind != "broadcast")
    return define_result(scope, type, kind == "reduce" ? level : Level::item,
                         fill("$0_$1_$2($3)", {team, kind, operation, value}));
  std::vector<std::string> source(level == Level::group ? scope.draft.range.size.size() : 1);
  for (std::size_t d = 0; d < source.size(); ++d)
    source[d] = below(scope, level, level == Level::group ? fill("get_local_size($0)", {d}) : kSubGroupSize);
  return define_result(scope, type, level, fill("$0_broadcast($1, $2)", {team, value, join(source)}));
}

Type type_of_atomics(const Scope& scope, const Type& type) {
  const Target& target = scope.draft.target;
  const bool has_wide = target.offers("cl_khr_int64_base_atomics") && target.offers("cl_khr_int64_extended_atomics");
  return type.bits() == 32 || has_wide ? type : kUint;
}

std::string atomic_update(Scope& scope, const Type& type, std::string_view space, const std::string& address) {
  const char* operation = scope.random.among(kCommuting);
  const std::string value = expression(scope, type, scope.any_level(), 0);
  if (scope.draft.target.offers("__opencl_c_atomic_scope_device") && scope.chance(0.3)) {
    return fill("atomic_fetch_$0_explicit((volatile $1 atomic_$2*)($3), $4, memory_order_relaxed);",
                {operation, space, type, address, value});
  }
  return fill("$0_$1($2, $3);", {type.bits() == 32 ? "atomic" : "atom", operation, address, value});
}

}  // namespace

std::string barrier(Scope& scope) { return scope.flow == Level::group ? kLocalBarrier : ""; }

// Each work-item writes its element of an array, which all may read in the block that follows.
std::string exchange(Scope& scope) {
  if (scope.flow > Level::group || !scope.may_nest()) return "";
  Draft& draft = scope.draft;
  const Type type = scope.any_type();
  const int size = draft.range.most_items_in_group();
  const bool is_global = type.width != 3 && scope.chance(0.2);
  const std::string array = is_global ? draft.new_name("p") : local_array(scope, type, size);
  const std::string wait = is_global ? "barrier(CLK_GLOBAL_MEM_FENCE);\n" : kLocalBarrier;
  std::string text;
  if (is_global)
    text = fill("global $0* $1 = $2 + g * $3;\n",
                {type, array, draft.output(type, draft.range.most_groups() * size, array), size});
  if (scope.may_repeat) text += wait;
  text += fill("$0[$1] = $2;\n$3",
               {array, scope.one_of({"l", "l", "ls - 1 - l"}), expression(scope, type, Level::item), wait});
  std::string step;
  if (scope.chance(0.25)) {
    step = fill("if (l % (2 * j) == 0 && l + j < ls) $0[l] = $1;",
                {array, combine(scope, type, array + "[l]", array + "[l + j]")});
  } else if (scope.chance(0.25)) {
    step = fill("$0 t = l >= j ? $1[l - j] : ($0)(0);\n$2$1[l] = $3;",
                {type, array, wait, combine(scope, type, array + "[l]", "t")});
  }
  if (!step.empty()) text += optional(fill("for (uint j = 1; j < ls; j *= 2) {\n$0\n$1}", {step, wait})) + '\n';
  const std::string neighbour = scope.one_of({"(l + 1) % ls", "ls - 1 - l", "0", "min(l + 3, ls - 1)", "l / 2"});
  text += optional(mix(scope, fill("$0[$1]", {array, neighbour}), type)) + '\n';
  return text + block(scope.inner(Level::group, {{array, type, Level::group, "ls", false, false}}));
}

std::string sub_group_exchange(Scope& scope) {
  if (scope.flow > Level::sub_group) return "";
  constexpr const char* kWait = "sub_group_barrier(CLK_LOCAL_MEM_FENCE);\n";
  const Type type = scope.any_type();
  const std::string array = local_array(scope, type, scope.draft.range.most_items_in_group());
  const std::string write = fill("$0[l] = $1;\n$2", {array, expression(scope, type, Level::item), kWait});
  const std::string read =
      fill("$0[l - get_sub_group_local_id() + $1]", {array, below(scope, Level::item, kSubGroupSize)});
  return define_through(scope, type, write, read, kWait);
}

std::string work_group_function(Scope& scope) { return collective(scope, "work_group", Level::group); }

std::string sub_group_function(Scope& scope) { return collective(scope, "sub_group", Level::sub_group); }

// The portable uses of the extensions' functions: all of the sub-group is active, and each source exists.
std::string sub_group_extension(Scope& scope) {
  if (scope.flow > Level::sub_group || !scope.is_portable()) return "";
  const std::string extension = scope.one_of({"shuffle", "ballot", "non_uniform_vote", "non_uniform_arithmetic"});
  if (!scope.draft.target.offers("cl_khr_subgroup_" + extension)) return "";
  const std::string operation = scope.one_of({"add", "mul", "min", "max", "and", "or", "xor"});
  Type type = type_to_fold(scope, operation);
  std::string text;
  if (extension == "shuffle") {
    type = scope.any_type().element();
    text = fill("sub_group_shuffle($0, $1)",
                {expression(scope, type, Level::item), below(scope, Level::item, kSubGroupSize)});
  } else if (extension == "ballot") {
    type = kUint;
    text = fill("sub_group_ballot_$0(sub_group_ballot($1))",
                {scope.one_of({"bit_count", "inclusive_scan", "exclusive_scan"}), condition(scope, Level::item)});
  } else if (extension == "non_uniform_vote") {
    type = kInt;
    text = fill("(sub_group_non_uniform_$0($1) != 0)", {scope.one_of({"any", "all"}), condition(scope, Level::item)});
  } else {
    text = fill("sub_group_non_uniform_$0_$1($2)", {scope.one_of({"reduce", "scan_inclusive", "scan_exclusive"}),
                                                    operation, expression(scope, type, Level::item)});
  }
  return define_result(scope, type, Level::item, text);
}

// In any flow. refcl fixes which work-items are active, and what a source gives that is not.
std::string non_uniform_function(Scope& scope) {
  Type type = scope.any_type().element();
  const std::string value = expression(scope, type, Level::item);
  const std::string test = condition(scope, Level::item);
  const std::string kind =
      scope.one_of({"fold", "fold", "cluster", "shuffle", "shuffle", "intel", "ballot", "vote", "first"});
  const std::string operation = type.is_real() ? scope.one_of({"add", "add", "mul", "min", "max"})
                                               : scope.one_of({"add", "add", "mul", "min", "max", "and", "or", "xor"});
  std::string text;
  if (kind == "fold") {
    text = fill("sub_group_non_uniform_$0_$1($2)",
                {scope.one_of({"reduce", "scan_inclusive", "scan_exclusive"}), operation, value});
  } else if (kind == "cluster") {
    const int size = scope.has("wide_sub_groups") && scope.chance(1 / 3.) ? 16 : scope.random.one_of({1, 2, 4, 8});
    text = fill("sub_group_clustered_reduce_$0($1, $2)", {operation, value, size});
  } else if (kind == "shuffle") {
    const std::string name = scope.one_of({"shuffle", "shuffle_xor", "shuffle_up", "shuffle_down", "rotate"});
    text = fill("sub_group_$0($1, $2)",
                {name, value, below(scope, name == "rotate" ? Level::sub_group : Level::item, 11)});
  } else if (kind == "intel") {
    text =
        fill("intel_sub_group_shuffle_$0($1, $2, $3)",
             {scope.one_of({"up", "down"}), value, expression(scope, type, Level::item), below(scope, Level::item, 8)});
  } else if (kind == "ballot") {
    type = kUint;
    text = fill("sub_group_ballot_$0(sub_group_ballot($1))",
                {scope.one_of({"bit_count", "inclusive_scan", "exclusive_scan", "find_lsb", "find_msb"}), test});
  } else if (kind == "vote") {
    type = kInt;
    text = "sub_group_" +
           fill(scope.one_of({"non_uniform_any($0)", "non_uniform_all($0)", "non_uniform_all_equal($1)", "elect()"}),
                {test, value});
  } else {
    text = fill("sub_group_broadcast_first($0)", {value});
  }
  return define_result(scope, type, Level::item, text);
}

// Work-items read and write their neighbours' elements in any flow, which only lock step makes right.
std::string warp_exchange(Scope& scope) {
  if (scope.flow > Level::group || !scope.may_nest()) return "";
  const std::string array = local_array(scope, kUint, scope.draft.range.most_items_in_group());
  std::string text = fill("$0$1[l] = h;\n", {kLocalBarrier, array});
  for (int count = scope.random.between(1, 4); count > 0; --count) {
    const std::string start = scope.one_of({"", fill("if ($0)", {condition(scope, Level::item)}),
                                            fill("for (uint j = $0; j < 3; ++j)", {below(scope, Level::item, 3)})});
    text += optional(fill("$0 $1[l] += 3 * $1[l - get_sub_group_local_id() + $2];",
                          {start, array, below(scope, Level::item, kSubGroupSize)}));
    text += "  // refcl: ignore data-race\n";
  }
  return text + fill("h ^= $0[l];\n", {array});
}

std::string global_atomic(Scope& scope) {
  Draft& draft = scope.draft;
  const std::string use = draft.new_name("atomic");
  const int count = scope.random.one_of({1, 3, 16});
  const auto address = [&](const Type& type) {
    return fill("$0 + $1", {draft.output(type, count, use), below(scope, Level::item, count)});
  };
  const std::string kind = scope.one_of({"update", "update", "ticket", "retry", "own"});
  if (kind == "update") {
    const Type type = type_of_atomics(scope, {scope.random.one_of({"int", "uint", "uint", "long", "ulong"})});
    return atomic_update(scope, type, "global", address(type));
  }
  if (kind == "ticket") {
    // Who gets which ticket depends on the order, but which are given out does not.
    const std::string form = scope.one_of({"atomic_inc($0)", "atomic_dec($0)", "atomic_add($0, 3u)"});
    return fill("atomic_inc($0 + $1 % 61);", {draft.output(kUint, 61, use), fill(form, {address(kUint)})});
  }
  const std::string value = expression(scope, kUint, scope.any_level(), 0);
  if (kind == "retry" && !draft.target.is_bounded) {
    return fill(
        "{\nglobal uint* p = $0;\nuint seen = 0, old, more = $1;\n"
        "do old = seen; while ((seen = atomic_cmpxchg(p, old, old + more)) != old);\n}",
        {address(kUint), value});
  }
  const Pattern pattern = own_pattern(scope);
  return pattern.guarded(
      fill("h ^= atomic_$0($1 + ($2), $3);", {scope.chance(1 / 9.) ? "xchg" : scope.random.among(kCommuting),
                                              draft.output(kUint, pattern.count, use), pattern.index, value}));
}

std::string local_atomic(Scope& scope) {
  if (scope.flow > Level::group) return "";
  const Type type = type_of_atomics(scope, {scope.random.one_of({"int", "uint", "ulong"})});
  const int count = scope.random.one_of({1, 3, 16});
  const std::string bins = local_array(scope, type, count);
  const std::string address = fill("$0 + $1", {bins, below(scope, Level::item, count)});
  const std::string update =
      fill("if ($0) $1", {condition(scope, Level::item), atomic_update(scope, type, "local", address)});
  const std::string text = fill("$0for (uint j = l; j < $1; j += ls) $2[j] = 9 * j;\n$3$4\n$3",
                                {scope.may_repeat ? kLocalBarrier : "", count, bins, kLocalBarrier, optional(update)});
  return define_through(scope, type, text, fill("$0[l % $1]", {bins, count}));
}

}  // namespace refcl::fuzz
