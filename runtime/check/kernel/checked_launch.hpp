// What the threads of one checked launch share: its objects, their shadow memory, and the incidents.
#pragma once

#include <deque>
#include <mutex>

#include "runtime/check/footprint/footprint.hpp"
#include "runtime/check/kernel/access_history.hpp"
#include "runtime/check/kernel/incident.hpp"
#include "runtime/check/kernel/touched_bytes.hpp"
#include "runtime/core/commands/kernel_command.hpp"
#include "runtime/core/image/image.hpp"
#include "support/findings/finding.hpp"

namespace refcl::check::kernel {

// An abi::check::Object, with all that the checker knows about it.
struct Subject {
  enum class Kind { none, buffer, svm, image, local_argument, variable };

  Kind kind = Kind::none;
  abi::check::Space space = abi::check::Space::global;
  std::uint64_t address = 0;  // in local memory, the offset among the arguments or among the variables
  std::uint64_t size = 0;
  std::optional<std::size_t> argument = std::nullopt;
  const abi::check::Variable* variable = nullptr;

  Ref<Memory> memory = nullptr;
  Ref<Storage> storage = nullptr;
  cl_mem_flags flags = 0;

  // Of global memory. Each is null unless it is needed, and starts `shadow_offset` bytes before the subject.
  std::size_t shadow_offset = 0;
  std::uint8_t* states = nullptr;
  AccessHistory* history = nullptr;
  std::array<TouchedBytes*, 4> touched = {};  // by Operation

  const Image& image() const { return static_cast<const Image&>(*memory); }
};

// Thread-safe.
class CheckedLaunch {
 public:
  CheckedLaunch(const KernelCommand& command, const abi::check::Tables& tables, FindingKinds kinds, FindingSink& sink);

  const KernelCommand& command;
  const abi::check::Tables& tables;
  const FindingKinds kinds;
  const std::uint64_t group_count;
  const Item capacity;
  const RecordFormat format;
  std::optional<LaunchOrder> order;  // if races are checked

  // By object id.
  const std::vector<Subject>& subjects() const { return subjects_; }

  // An allocation that the kernel has reached through a pointer in memory, or null.
  const Subject* find_svm(std::uint64_t address);

  void add(const Incidents& incidents);
  // Reports those that have been added since the last time.
  void report();

  // Once all groups have run.
  Footprint finish();

 private:
  Subject describe_argument(std::size_t index);
  Subject describe_variable(const abi::check::Variable& variable);
  Subject describe_svm(const Ref<Storage>& storage);
  void add_shadows(Subject& subject);
  bool may_be_written(const Storage& storage) const;
  AccessHistory* history_of(const void* owner, std::uint64_t address, std::size_t size);

  FindingSink& sink_;
  std::vector<Subject> subjects_;

  std::mutex mutex_;
  std::map<const Storage*, Subject> found_;
  std::map<const void*, AccessHistory> histories_;  // by storage or variable
  std::deque<TouchedBytes> touched_;
  Incidents incidents_;
};

}  // namespace refcl::check::kernel
