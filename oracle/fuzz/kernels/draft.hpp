// The state of a kernel while it is being written: its arguments so far, and what the next statement may do.
#pragma once

#include <map>

#include "oracle/fuzz/kernels/kernel.hpp"
#include "oracle/fuzz/kernels/pieces.hpp"
#include "oracle/fuzz/kernels/text.hpp"
#include "oracle/fuzz/random.hpp"
#include "oracle/fuzz/target.hpp"

namespace refcl::fuzz {

// The most by which a value, or the path taken, may differ within a work-group.
enum class Level { group, sub_group, item };

// Anything that can be read by its name alone, or with an index below `length`.
struct Variable {
  bool is_array() const { return !length.empty(); }

  std::string name;
  Type type;
  Level level = Level::item;
  std::string length = {};
  bool is_writable = true;
  bool is_private = true;
};

struct Scope;

// A kind of statement. It writes one, or nothing where that kind is not legal.
struct Kind {
  std::string (*write)(Scope&);
  double weight;
};

struct LocalArray {
  std::string name;
  Type type;
  int count;
};

struct Draft {
  std::string new_name(std::string_view prefix) { return concatenate({prefix, ++names}); }

  // A number that the compiler may or may not get to see.
  std::string known(std::int64_t value, const Type& type = kInt);

  std::string input(const Type& type, int count, bool may_be_constant = false);
  // Accesses share an output only if they name the same use.
  std::string output(const Type& type, int count, const std::string& use);
  // Reads share one image of each format.
  std::string image(std::string_view scalar, bool is_output, int width, int height);

  // Whether kernels may compute in it.
  bool offers(const Scalar& scalar) const;

  Random& random;
  const Target& target;
  std::set<std::string_view> features = {};
  Range range = {};
  std::vector<Type> types = {};
  std::vector<Kind> kinds = {};
  int statements_left = 0;

  std::vector<Argument> arguments = {};
  std::map<std::string, std::string> shared_arguments = {};  // names, by all that sets them apart
  std::vector<std::string> definitions = {};                 // they precede the kernel
  std::vector<LocalArray> local_arrays = {};
  int constant_arrays = 0;
  int samplers = 0;
  int names = 0;
};

struct Scope {
  bool chance(double probability) const { return random.chance(probability); }
  std::string one_of(std::initializer_list<Word> words) const { return random.among(words).text; }
  bool has(std::string_view feature) const { return draft.features.contains(feature); }
  bool is_portable() const { return draft.target.is_portable; }
  // The specification leaves open which work-items share a sub-group. So a portable kernel with sub-groups numbers its
  // work-items by their place in those, and never asks for a local or a global id.
  bool counts_by_sub_group() const { return is_portable() && has("sub_groups"); }

  Type any_type() const { return random.among(draft.types); }
  Level any_level(Level at_most = Level::item) const;

  Scope inner(Level level, const std::vector<Variable>& more = {}, const std::vector<std::string>& exits = {}) const;
  std::string statement();
  bool may_nest() const { return depth < 4 && draft.statements_left > 0; }

  Draft& draft;
  std::vector<Variable> variables;
  // Barriers need `group`, and so does assigning to a variable of that level.
  Level flow = Level::group;
  // The statements that leave this block, each with the level that the code around their target has allowed for.
  std::map<std::string, Level> jumps = {};
  int depth = 0;
  bool may_repeat = false;
  Random& random = draft.random;
};

}  // namespace refcl::fuzz
