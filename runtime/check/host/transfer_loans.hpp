// Finds `host-pointer` in non-blocking transfers. The application lends its memory to one from when the command could
// start until it can know that the command is done. A hash at both ends, and around each command that writes there,
// shows whether it changed the memory. It may free it at no time from the enqueue on.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <tuple>

#include "runtime/check/host/foreign_memory.hpp"
#include "runtime/check/host/free_watch.hpp"
#include "runtime/check/host/host_writes.hpp"
#include "runtime/check/report/reporter.hpp"
#include "runtime/core/commands/effect.hpp"

namespace refcl::check {

class TransferLoans {
 public:
  TransferLoans(const HostWrites& writes, Reporter& reporter) : writes_(writes), reporter_(reporter) {}

  void enqueued(const StepRef& step, const Context& context, const Effects& effects);

  // False if the transfer would touch memory that is no longer the application's to give.
  bool may_run(const Step& step);
  void terminated(const Step& step);

  // Before and after a command writes the region.
  void verify(const Region& region);
  void accept(const Region& region);

  // The application has other ways to know that transfers are over: their mapping is unmapped or their SVM freed by
  // a later command, or the memory object or the context announces its destruction.
  void end_within(const Region& region);
  void end_for(const Object& object);

  void verify_at_exit();

 private:
  struct Loan {
    StepRef step;
    bool is_target;
    const void* memory;  // the object on the other side, the one that owns its bytes, and their context
    const void* root;
    const void* context;
    enum class State { waiting, intact, broken } state = State::waiting;
  };

  // Loans of the same region share one hash, or a loop that never waits would take quadratic time.
  struct Lent {
    explicit Lent(const Region& region) : region(region), free_watch(region.start) {}

    const Region region;
    std::list<Loan> loans;
    std::size_t intact_loans = 0;
    std::optional<std::uint64_t> hash;
    FreeWatch free_watch;
  };
  using Regions = std::map<std::tuple<const std::byte*, Extent, std::size_t, std::size_t>, Lent>;

  struct Entry {
    Regions::iterator lent;
    std::list<Loan>::iterator loan;
  };
  using ByStep = std::multimap<const Step*, Entry>;

  template <class Visit>
  void for_each_of(const Step& step, Visit visit);
  template <class Visit>
  void for_each_in(const Region& region, Visit visit);
  void begin(Lent& lent, Loan& loan);
  void verify(Lent& lent);
  void verify_not_freed(Lent& lent);
  void break_loan(Lent& lent, Loan& loan, const std::optional<CallStack>& freed_at);
  ByStep::iterator entry_of(const Loan& loan);
  void end(ByStep::iterator entry);

  const HostWrites& writes_;
  Reporter& reporter_;
  Regions regions_;
  ByStep by_step_;
  std::size_t longest_ = 0;
};

}  // namespace refcl::check
