#include "oracle/fuzz/kernels/accesses.hpp"

#include "oracle/fuzz/kernels/expressions.hpp"

namespace refcl::fuzz {
namespace {

constexpr Type kHalf = {"half"};
constexpr std::int64_t kTwoTo31 = std::int64_t{1} << 31;

// The numbers that patterns are made of.
struct Shape {
  explicit Shape(const Scope& scope)
      : items(scope.draft.range.items()),
        id(scope.one_of({"i", "u", "z"})),
        step(scope.random.between(2, 4)),
        cut(scope.random.between(1, items)),
        shift(scope.random.between(1, std::min(items, 20))) {}

  int items;
  std::string id;
  int step;
  int cut;
  int shift;
};

Pattern plain_pattern(Scope& scope, const Shape& shape) {
  if (scope.chance(2 / 3.)) return {shape.id, shape.items, "", "contiguous"};
  return {shape.id, shape.cut, fill("$0 < $1", {shape.id, scope.draft.known(shape.cut)}), "masked"};
}

Pattern strided_pattern(Scope& scope, const Shape& shape) {
  Draft& draft = scope.draft;
  const auto& [items, id, step, cut, shift] = shape;
  switch (scope.random.below(7)) {
    case 0: return {fill("$0 + $1", {id, draft.known(shift)}), items + shift, "", "displaced"};
    case 1:
      return {fill("$0 - $1", {draft.known(cut - 1), id}), cut, cut < items ? fill("$0 < $1", {id, cut}) : "",
              "reversed"};
    case 2: {
      const int place = scope.random.below(step);
      return {fill("$0 * $1 + $2", {draft.known(step), id, place}), step * (items - 1) + place + 1, "",
              fill("strided $0", {step})};
    }
    case 3: return {fill("$0 * $1 + $2", {step, id, below(scope, Level::item, step)}), step * items, "", "row"};
    case 4:
      return {fill("$0 * $1 + $2", {below(scope, Level::item, step), draft.known(items), id}), step * items, "",
              "column"};
    case 5: return {id + " / 2", (items + 1) / 2, id + " % 2 == 0", "even"};
    default: {
      int factor = step + 1;
      while (std::gcd(factor, items) != 1) ++factor;
      return {fill("$0 * $1 % $2", {id, factor, draft.known(items)}), items, "", fill("permuted $0", {factor})};
    }
  }
}

// The index goes through a `char` or a `short`.
Pattern narrow_pattern(Scope& scope, const Shape& shape) {
  const bool is_char = shape.items <= 1 << 8 && (scope.is_portable() || scope.chance(0.8));
  if (!is_char && scope.is_portable()) return plain_pattern(scope, shape);  // a bug report has no room for that buffer
  const int count = is_char ? 1 << 8 : 1 << 16;
  const bool rises = scope.chance(0.5);
  const bool is_signed = scope.chance(0.5);
  const int start = (is_signed ? count / 2 : count) + (rises ? -shape.shift : shape.shift);
  return {fill(is_signed ? "(long)($0)($1 $2 $3) + $4" : "(u$0)($1 $2 $3)",
               {is_char ? "char" : "short", scope.draft.known(start), rises ? "+" : "-", shape.id, count / 2}),
          count, "", fill("narrow $0", {start})};
}

Pattern wrapping_pattern(Scope& scope, const Shape& shape) {
  Draft& draft = scope.draft;
  const int shift = shape.shift;
  const int rest = std::max(shape.items - shift, 1);
  switch (scope.random.below(5)) {
    case 0: return {"i - " + draft.known(shift), rest, fill("i >= $0", {shift}), fill("below zero $0", {shift})};
    case 1: {
      const std::string index =
          scope.chance(0.5) ? "u - " + draft.known(shift, kUint) : "u + " + draft.known(2 * kTwoTo31 - shift, kUint);
      return {index, shape.cut, fill("$0 < $1", {index, draft.known(shape.cut, kUint)}), fill("uint $0", {shift})};
    }
    case 2: {
      const std::string index = fill("(int)(u + $0)", {draft.known(kTwoTo31 - shift, kUint)});
      return {index + " + 0x80000000L", rest, index + " < 0", fill("int $0", {shift})};
    }
    default: return narrow_pattern(scope, shape);
  }
}

Pattern single_pattern(Scope& scope, const Shape& shape) {
  if (scope.chance(0.5))
    return {"0", 1, fill("$0 == $1", {shape.id, scope.draft.known(shape.cut - 1)}), fill("one in all $0", {shape.cut})};
  const std::string guard = "l == " + scope.one_of({"0", "ls - 1", fill("$0 % ls", {shape.shift})});
  return {"g", scope.draft.range.most_groups(), guard, guard};
}

}  // namespace

Pattern own_pattern(Scope& scope) {
  std::vector<Pattern (*)(Scope&, const Shape&)> kinds(6, plain_pattern);
  if (scope.has("strides")) kinds.insert(kinds.end(), 7, strided_pattern);
  if (scope.has("wrapping")) kinds.insert(kinds.end(), 5, wrapping_pattern);
  if (scope.has("single_items")) kinds.insert(kinds.end(), 2, single_pattern);
  const Shape shape(scope);
  return scope.random.among(kinds)(scope, shape);
}

Pattern shared_pattern(Scope& scope, Level level) {
  if (level == Level::item && scope.chance(0.6)) return own_pattern(scope);
  Draft& draft = scope.draft;
  const std::string id = scope.one_of({"i", "u", "z"});
  const int step = scope.random.one_of({2, 3, 4, 8, 13});
  const int items = draft.range.items();
  switch (scope.random.below(level == Level::item ? 9 : 2)) {
    case 0: return {below(scope, level, 4 * step), 4 * step};
    case 1: return {"g", draft.range.most_groups()};
    case 2: return {fill("min(u + $0, $1)", {step, draft.known(items - 1, kUint)}), items};
    case 3: return {fill("$0 + $1", {id, below(scope, level, step)}), items + step - 1};
    case 4: return {fill("$0 / $1", {id, draft.known(step)}), (items - 1) / step + 1};
    case 5: return {fill("$0 % $1", {id, draft.known(step)}), step};
    case 6: return {"l", draft.range.most_items_in_group()};
    default:
      return {fill("clamp(i + (int)$0 - $1, 0, $2)",
                   {below(scope, level, step), scope.random.below(step), draft.known(items - 1)}),
              items};
  }
}

std::string load_from(Scope& scope, const Type& type, const Pattern& pattern) {
  Draft& draft = scope.draft;
  const auto& [index, count, guard, family] = pattern;
  const int width = type.width;
  std::string text;
  if (type.scalar == "float" && scope.has("half_storage") && scope.chance(0.5)) {
    text = fill("vload_half$0($1, $2)", {type.suffix(), index, draft.input(kHalf, count * width)});
  } else if (width == 1 || (width != 3 && scope.chance(0.5))) {
    text = fill("$0[$1]", {draft.input(type, count, true), index});
  } else if (scope.chance(0.7)) {
    text = fill("vload$0($1, $2)", {width, index, draft.input(type.element(), count * width)});
  } else {
    text = fill("vload$0(0, $1 + ($2))", {width, draft.input(type.element(), count + width - 1), index});
  }
  return guard.empty() ? text : fill("(($0)($1 ? $2 : ($0)(1)))", {type, guard, text});
}

std::string store_to(Scope& scope, const Type& type, const Pattern& pattern, const std::string& value) {
  Draft& draft = scope.draft;
  const auto& [index, count, guard, family] = pattern;
  const int width = type.width;
  const std::string use = fill("$0 by $1", {family, width});
  if (type.is_real() && type.bits() > 16 && scope.has("half_storage") && scope.chance(0.5)) {
    return pattern.guarded(
        fill("vstore_half$0$1($2, $3, $4);", {type.suffix(), scope.one_of({"", "", "_rtz", "_rtp", "_rtn"}), value,
                                              index, draft.output(kHalf, count * width, use)}));
  }
  if (width == 1 || (width != 3 && scope.chance(0.5)))
    return pattern.guarded(fill("$0[$1] = $2;", {draft.output(type, count, family), index, value}));
  return pattern.guarded(
      fill("vstore$0($1, $2, $3);", {width, value, index, draft.output(type.element(), count * width, use)}));
}

}  // namespace refcl::fuzz
