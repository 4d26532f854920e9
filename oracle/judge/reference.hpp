// Runs a trace's commands on the refcl that is built into this program: with the checker, or as an experiment.
#pragma once

#include <atomic>
#include <map>
#include <optional>

#include "oracle/judge/history.hpp"
#include "oracle/judge/variation.hpp"
#include "oracle/replay/command_replay.hpp"
#include "runtime/core/context/observer.hpp"

namespace refcl::oracle {

// A command with all that it starts from.
struct Case {
  const trace::Reader& reader;
  const trace::Step& step;
  trace::Snapshot before;
  std::vector<Runs> blank;  // by block
};

struct Outcome {
  trace::Snapshot after;
  std::vector<Usage> usage;
  std::vector<check::Finding> findings;  // the errors among them
  std::vector<Parameter> parameters;
  std::shared_ptr<Executable> executable;  // null for a transfer
  trace::Sizes local = {};                 // as it was run
  bool may_choose_groups = false;          // the driver chose the local size, and the kernel looks at it
};

struct Experiment {
  Variation variation;
  std::uint64_t order_seed = 0;  // if not 0, work-items and groups run in an order of its choice
  trace::Sizes local = {};       // if not zeros, in place of the outcome's
};

// There is one, made before any other OpenCL object. Its functions throw trace::Obstacle.
class Reference final : Observer {
 public:
  Reference();

  Outcome check(const Case& subject);

  // At program scope.
  bool has_variables(const trace::Reader& reader, const trace::Step& step);

  // Only the bounds are checked, as a varied index may leave them. The case is a launch, and `outcome` is its check's.
  trace::Snapshot run(const Case& subject, const Outcome& outcome, const Experiment& experiment);

  // Whether memory or threads have run out since the last call. What was found meanwhile may then be wrong.
  bool take_shortage() { return has_shortage_.exchange(false); }

 private:
  enum class Purpose { check, vary, vary_relaxed };
  struct Launch;

  ReplayDevice& device_for(Purpose purpose, const trace::Launch& launch);
  bool run_launch(CommandEvent& event, KernelCommand& command, Workers& workers) override;
  void call_failed(std::string_view /*function*/, const Failure& failure) override { note_outcome(failure.code); }
  void finishing(CommandEvent& /*event*/, const Command* /*command*/, cl_int status) override { note_outcome(status); }
  void note_outcome(cl_int code);

  std::map<std::pair<Purpose, std::uint64_t>, ReplayDevice> devices_;  // and by the size of a sub-group
  Launch* launch_ = nullptr;
  std::atomic<bool> has_shortage_ = false;
};

// Whether the program's options let a driver rearrange its arithmetic.
bool is_relaxed(const trace::Program& program);

}  // namespace refcl::oracle
