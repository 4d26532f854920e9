// Finds `host-pointer` in memory that the application can reach at any time but may change only through a mapping:
// that behind CL_MEM_USE_HOST_PTR objects, and coarse-grained SVM. A copy of what commands and mappings left there is
// compared before each command, and again when the application can know that the command is done.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "runtime/check/host/foreign_memory.hpp"
#include "runtime/check/host/free_watch.hpp"
#include "runtime/check/host/host_writes.hpp"
#include "runtime/check/report/reporter.hpp"
#include "runtime/core/commands/effect.hpp"

namespace refcl::check {

class SharedMemory {
 public:
  SharedMemory(const HostWrites& writes, Reporter& reporter) : writes_(writes), reporter_(reporter) {}

  // `host` is where the application sees the storage.
  void watch(const Context* context, const Storage& storage, std::byte* host, std::string description,
             const CallStack& created);

  void enqueued(const StepRef& step, const Effects& effects);

  // False if the memory that the command would touch is gone.
  bool may_run(const StepRef& step, const Effects& effects);
  void finished(const Effects& effects);

  // After a command has written the region.
  void accept(const Region& region);

  // The application knows that no command uses the storage, or any of the context's, any more.
  void end_uses(const Storage& storage);
  void end_uses(const Context& context);

  void verify_at_exit();

 private:
  struct Watch;

  // A command whose end the application cannot know yet.
  struct User {
    std::shared_ptr<Watch> watch;
    StepRef step;
    Region region;
    Ref<Storage> svm;  // or clEnqueueSVMFree would take the memory away before it is compared
  };

  struct Watch {
    const Context* context;  // null for SVM, which the driver frees
    std::byte* host;
    std::vector<std::byte> expected;
    std::string description;
    const CallStack* created;
    std::uint64_t number;  // in the order of creation
    std::vector<Ref<Mapping>> write_mappings = {};
    std::list<std::shared_ptr<User>> users = {};
    std::unique_ptr<FreeWatch> free_watch = context != nullptr ? std::make_unique<FreeWatch>(host) : nullptr;
    std::optional<CallStack> freed_at = std::nullopt;
  };

  // The bits of a watch's size, then its address. The first bounds how far before a region a watch of it can start.
  using Place = std::pair<unsigned, std::uintptr_t>;

  static std::shared_ptr<Watch> watch_of(const Operand& operand);
  std::vector<std::shared_ptr<Watch>> oldest_first() const;
  static void accept(Watch& watch, const Region& region);
  static void close_mapping(Watch& watch, const Ref<Mapping>& mapping);
  bool verify(Watch& watch, const Region& region, const Step& step);
  void end_uses(Watch& watch);
  void add_user(const std::shared_ptr<Watch>& watch, const StepRef& step, const Operand& operand);

  const HostWrites& writes_;
  Reporter& reporter_;
  std::multimap<Place, std::weak_ptr<Watch>> watches_;
  std::uint64_t watches_made_ = 0;
  std::size_t next_sweep_ = 0;
};

}  // namespace refcl::check
