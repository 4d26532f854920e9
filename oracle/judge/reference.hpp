// Runs a trace's commands on the refcl that is built into this program: with the checker, or as an experiment.
#pragma once

#include <chrono>
#include <optional>

#include "compiler/abi/marks.hpp"
#include "oracle/judge/devices.hpp"
#include "oracle/judge/focus.hpp"
#include "oracle/judge/history.hpp"
#include "oracle/judge/interleaving.hpp"
#include "oracle/judge/mirror.hpp"
#include "oracle/judge/variation.hpp"
#include "runtime/check/footprint/footprint.hpp"

namespace refcl::oracle {

// The stretch of a block outside which the driver and refcl have left all as it was.
struct Window {
  Runs::Run bytes;
  const SharedMirror* before;  // all of the block
};

// A command with all that it starts from.
struct Case {
  const trace::Reader& reader;
  const trace::Step& step;
  trace::Snapshot before;
  trace::Snapshot after;    // on the driver; empty for a block that was not read
  std::vector<Runs> blank;  // by block
  // By block, if there are any. Then `before` is empty, and all results and offsets are within the windows.
  std::vector<Window> windows = {};
};

// How the work-items of a launch are cut into groups, and those into sub-groups.
struct Layout {
  bool operator==(const Layout&) const = default;

  trace::Sizes local = {};               // zeros leave it to refcl
  std::uint64_t sub_group_size = 0;      // likewise
  std::uint64_t max_sub_group_size = 0;  // if not 0, what kernels are told in place of the true size
};

// A finding that leaves the rest of a launch defined.
struct Warning {
  check::Finding finding;
  std::vector<Runs> stored;  // by block: the bytes that are known to have its value
};

struct Outcome {
  // Those of all the element's bytes.
  abi::check::Marks marks_of(const Output& output, std::uint64_t index) const;
  bool has_mark(abi::check::Marks mark) const;

  trace::Snapshot after;
  std::vector<Usage> usage;
  std::vector<check::Finding> findings;      // the errors
  std::vector<Warning> warnings;             // those that can explain a difference
  std::vector<check::Finding> unset_stores;  // warnings of stored values that nothing has set
  std::uint64_t reports = 0;                 // all that the checker has found, suppressed or not
  trace::Snapshot marks;                     // for each byte; empty for a block without any
  std::vector<abi::check::Marks> steering;   // by block: the marks of what decided where it was written
  std::vector<Parameter> parameters;
  std::shared_ptr<Executable> executable;  // null for a transfer
  Layout layout;                           // as it was run
  bool may_choose_groups = false;          // the driver chose the local size, and the kernel looks at it
  bool needs_uniform_groups = true;
  bool has_suppressed_error = false;  // so its work-items may depend on each other
  bool has_atomics = false;
  bool runs_in_turn = false;                // it has atomics, and no group seems to wait for a later one
  std::chrono::duration<double> time = {};  // of the processors for the exact checker, or an estimate of that
  Writers writers;                          // of the bytes that differ from the driver's, and of their neighbours
};

struct Experiment {
  Variation variation;
  std::optional<Order> order = std::nullopt;  // without one, it runs as its check did
  Layout layout;
  const Focus* focus = nullptr;  // with one, the results mean something only in its bytes
};

// The operand of an atomic operation on one of the blocks.
struct Offer {
  auto operator<=>(const Offer&) const = default;

  std::size_t block;
  std::uint64_t offset;
  std::uint64_t bits;
};

struct Trial {
  trace::Snapshot results;
  Observations observations;
  bool has_left_bounds = false;
  std::vector<Offer> offers;  // sorted, if its order asks for them
};

// The local size of a launch's first run.
trace::Sizes first_local_size(const trace::Launch& launch, const compiler::Kernel& kernel);

std::vector<Parameter> parameters_of(const compiler::Kernel& kernel);

std::string bytes_in(const Storage& storage, Runs::Run stretch);

// What a checked launch has done with a storage, of which `blank` had no value before.
Usage usage_of(const Storage& storage, const check::Footprint& footprint, const Runs& blank);

// Tells the checker that these bytes have a value.
void mark_written(const Storage& storage, const Runs& bytes);

// One job's. Its functions throw trace::Obstacle.
class Reference {
 public:
  explicit Reference(Devices& devices) : devices_(devices) {}

  // In the layout that the trace suggests, and with the variables that the program's earlier launches have left.
  Outcome check(const Case& subject);
  // A launch, with the variables as they began.
  Outcome check(const Case& subject, const Layout& layout);

  // At program scope.
  bool has_variables(const trace::Reader& reader, const trace::Step& step);

  // Only the bounds are checked, as a varied index may leave them. The case is a launch, and `outcome` is its check's.
  Trial run(const Case& subject, const Outcome& outcome, const Experiment& experiment);

 private:
  Outcome check_launch(const Case& subject, ReplayDevice& replay_device, const std::optional<Layout>& layout);
  Devices::Purpose purpose_for(const Case& subject, const Outcome& outcome, const Experiment& experiment);

  Devices& devices_;
  // What each kernel's experiments have taken that vector code could have run.
  std::map<std::pair<trace::Content, std::string>, std::chrono::duration<double>> scalar_times_;
};

}  // namespace refcl::oracle
