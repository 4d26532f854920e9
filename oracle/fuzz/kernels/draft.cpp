#include "oracle/fuzz/kernels/draft.hpp"

namespace refcl::fuzz {
namespace {

std::string add_buffer(Draft& draft, const Type& type, int count, std::string_view space, bool is_output) {
  draft.arguments.push_back(
      {.kind = Argument::Kind::buffer,
       .name = draft.new_name(is_output ? "out" : "in"),
       .declared_as = fill("$0 $1*$2", {space, type, draft.random.chance(0.2) ? " restrict" : ""}),
       .scalar = type.scalar,
       .count = count * type.width,
       .is_output = is_output,
       .seed = draft.random.bits(),
       .may_hold_denormals = draft.target.device.keeps_denormals});
  return draft.arguments.back().name;
}

}  // namespace

std::string Draft::known(std::int64_t value, const Type& type) {
  if (random.chance(0.5)) return concatenate({value, type == kUint ? "u" : ""});
  std::string& name = shared_arguments[fill("value $0 $1", {type, value})];
  if (name.empty())
    arguments.push_back({Argument::Kind::value, name = new_name("arg"), type.name(), type.scalar, 1, value});
  return name;
}

std::string Draft::input(const Type& type, int count, bool may_be_constant) {
  std::string& name = shared_arguments[fill("input $0 $1 $2", {type, count, may_be_constant})];
  if (name.empty())
    name = add_buffer(*this, type, count, may_be_constant && random.chance(0.1) ? "constant" : "global const", false);
  return name;
}

std::string Draft::output(const Type& type, int count, const std::string& use) {
  std::string& name = shared_arguments[fill("output $0 $1 $2", {type, count, use})];
  if (name.empty()) name = add_buffer(*this, type, count, "global", true);
  return name;
}

std::string Draft::image(std::string_view scalar, bool is_output, int width, int height) {
  std::string& name = shared_arguments[fill("image $0 $1", {scalar, is_output ? ++names : 0})];
  if (!name.empty()) return name;
  arguments.push_back({.kind = Argument::Kind::image,
                       .name = name = new_name("image"),
                       .declared_as = is_output ? "write_only image2d_t" : "read_only image2d_t",
                       .scalar = scalar,
                       .count = 4 * width * height,
                       .is_output = is_output,
                       .seed = random.bits(),
                       .may_hold_denormals = !target.is_portable,
                       .width = width});
  return name;
}

// A driver may keep a `half` in a `float`, so its arithmetic has no one result.
bool Draft::offers(const Scalar& scalar) const {
  if (scalar.name == "half") return !target.is_portable;
  return scalar.bits < 64 || (target.offers("__opencl_c_int64") && (!scalar.is_real || target.offers("cl_khr_fp64")));
}

Level Scope::any_level(Level at_most) const {
  std::vector<Level> levels = {Level::group, Level::item, Level::item};
  if (has("barriers")) levels.insert(levels.end(), 2, Level::group);
  if (has("sub_groups")) levels.insert(levels.end(), 2, Level::sub_group);
  return std::min(random.among(levels), at_most);
}

Scope Scope::inner(Level level, const std::vector<Variable>& more, const std::vector<std::string>& exits) const {
  Scope scope = *this;
  scope.variables.insert(scope.variables.end(), more.begin(), more.end());
  scope.flow = std::max(flow, level);
  for (const std::string& exit : exits) scope.jumps[exit] = scope.flow;
  ++scope.depth;
  scope.may_repeat |= std::ranges::count(exits, "continue;") != 0;
  return scope;
}

std::string Scope::statement() {
  --draft.statements_left;
  const double heaviest = std::ranges::max(draft.kinds, {}, &Kind::weight).weight;
  while (true) {
    const Kind kind = random.among(draft.kinds);
    if (!chance(kind.weight / heaviest)) continue;
    if (const std::string text = kind.write(*this); !text.empty()) return optional(text) + '\n';
  }
}

}  // namespace refcl::fuzz
