// Finds `host-pointer` in non-blocking transfers. The application lends its memory to one from when the command could
// start until it can know that the command is done. A hash at both ends, and around each command that writes there,
// shows whether it kept its hands off.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "runtime/check/host_writes.hpp"
#include "runtime/check/reporter.hpp"
#include "runtime/core/transfer.hpp"

namespace refcl::check {

class TransferLoans {
 public:
  TransferLoans(const HostWrites& writes, Reporter& reporter) : writes_(writes), reporter_(reporter) {}

  void enqueued(const StepRef& step, const Context& context, const CopyCommand& command);

  // False if the transfer would touch memory that is no longer the application's to give.
  bool may_run(const Step& step);
  void terminated(const Step& step);

  // Before and after a command writes the region.
  void verify(const Region& region);
  void accept(const Region& region);

  // The application has other ways to know that transfers are over: their mapping is unmapped, or the memory object
  // or the context announces its destruction.
  void end_within(const Region& region);
  void end_for(const Object& object);

  void verify_at_exit();

 private:
  struct Loan {
    StepRef step;
    Region region;
    bool is_target;
    const void* memory;
    const void* context;
    bool has_begun = false;
    bool is_broken = false;
    std::optional<std::uint64_t> hash = std::nullopt;
  };
  using Loans = std::multimap<const std::byte*, Loan>;

  template <class Visit>
  void for_each_of(const Step& step, Visit visit);
  template <class Visit>
  void for_each_in(const Region& region, Visit visit);
  void verify(Loan& loan);
  void end(Loans::iterator loan);

  const HostWrites& writes_;
  Reporter& reporter_;
  Loans loans_;
  std::multimap<const Step*, Loans::iterator> by_step_;
  std::size_t longest_ = 0;
};

}  // namespace refcl::check
