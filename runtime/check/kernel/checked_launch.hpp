// What the threads of one checked launch share: its objects, their shadow memory, and the incidents.
#pragma once

#include <deque>
#include <mutex>

#include "runtime/check/footprint/footprint.hpp"
#include "runtime/check/kernel/access_history.hpp"
#include "runtime/check/kernel/incident.hpp"
#include "runtime/check/kernel/launch_marks.hpp"
#include "runtime/check/kernel/svm_order.hpp"
#include "runtime/check/kernel/system_memory.hpp"
#include "runtime/check/kernel/touched_bytes.hpp"
#include "runtime/core/commands/kernel_command.hpp"
#include "runtime/core/image/image.hpp"
#include "support/findings/finding.hpp"

namespace refcl::check::kernel {

using abi::check::Marks;

// An abi::check::Object, with all that the checker knows about it.
struct Subject {
  enum class Kind { none, buffer, svm, image, local_argument, variable };

  Kind kind = Kind::none;
  abi::check::Space space = abi::check::Space::global;
  std::uint64_t address = 0;  // in local memory, the offset among the arguments or among the variables
  std::uint64_t size = 0;
  std::optional<std::size_t> argument = std::nullopt;
  bool is_null = false;  // of an argument
  const abi::check::Variable* variable = nullptr;

  Ref<Memory> memory = nullptr;
  Ref<Storage> storage = nullptr;
  cl_mem_flags flags = 0;
  compiler::Argument::Access access = compiler::Argument::Access::none;  // of an image

  // Of global memory. Each is null unless it is needed, and starts `shadow_offset` bytes before the subject.
  std::size_t shadow_offset = 0;
  std::uint8_t* states = nullptr;
  Marks* marks = nullptr;
  std::uint8_t* operations = nullptr;  // the last atomic update at each byte, as Checker::update_marks numbers them
  AccessHistory* history = nullptr;
  std::array<TouchedBytes*, 4> touched = {};  // by Operation

  std::atomic<Marks>* steering = nullptr;  // null unless marks are tracked and the launch may write the subject

  bool is_global() const { return space == abi::check::Space::global && kind != Kind::none; }
  const Image& image() const { return static_cast<const Image&>(*memory); }
};

// Bytes of a subject to which the result of a hazard was stored.
struct UndefinedBytes {
  std::uint32_t hazard;
  const Subject* subject;
  std::uint64_t begin;
  std::uint64_t end;
};

// What a range of groups leaves for the end of the launch.
struct Leftovers {
  std::vector<Incident> unfinished_words;  // each counts only if its `size` bytes still have unset bits then
  std::vector<UndefinedBytes> undefined_bytes;
  Marks steering = 0;  // of all that the launch may write
};

// Thread-safe.
class CheckedLaunch {
 public:
  CheckedLaunch(const KernelCommand& command, const abi::check::Tables& tables, FindingKinds kinds, FindingSink& sink,
                SvmOrderListener* listener);

  const KernelCommand& command;
  const abi::check::Tables& tables;
  const FindingKinds kinds;
  const std::uint64_t group_count;
  const Item capacity;
  const RecordFormat format;
  std::optional<LaunchOrder> order;  // if a check needs the history of accesses
  SvmOrder svm_order;

  // By object id.
  const std::vector<Subject>& subjects() const { return subjects_; }

  // An allocation or an addressed buffer that the kernel has reached through a pointer in memory, or null. So is the
  // application's own memory, if `takes_system_memory` and the device can reach that.
  const Subject* find_svm(std::uint64_t address, bool takes_system_memory);

  void add(const Leftovers& leftovers);
  void add(const Incidents& incidents);
  // Reports those that have been added since the last time.
  void report();

  // Once all groups have run. `marks` may be null.
  Footprint finish(LaunchMarks* marks);

 private:
  // What only this launch needs in order to follow marks through a storage or a variable.
  struct MarkShadow {
    explicit MarkShadow(std::size_t size);

    std::atomic<Marks> steering = 0;
    const Ref<Storage> operations;
  };

  Subject describe_argument(std::size_t index);
  Subject describe_variable(const abi::check::Variable& variable);
  Subject describe_memory(const Ref<Memory>& memory);
  Subject describe_svm(const Ref<Storage>& storage);
  void add_shadows(Subject& subject);
  void add_touched_bytes(Subject& subject, std::size_t size);
  void add_mark_shadow(Subject& subject, const void* owner, std::size_t size);
  void add_unfinished_words();
  void hand_over(LaunchMarks& marks) const;
  void tell_writers(const LaunchMarks& marks, const Footprint& footprint);
  bool may_be_written(const Storage& storage) const;
  AccessHistory* history_of(const void* owner, std::uint64_t address, std::size_t size);

  FindingSink& sink_;
  std::vector<Subject> subjects_;

  std::mutex mutex_;
  std::map<const RefCounted*, Subject> found_;  // by storage or buffer
  SystemMemory system_memory_;
  std::map<const void*, AccessHistory> histories_;  // by storage or variable
  std::map<const void*, MarkShadow> mark_shadows_;  // likewise
  std::deque<std::vector<Marks>> variable_marks_;
  std::deque<TouchedBytes> touched_;
  Incidents incidents_;
  Leftovers leftovers_;
};

}  // namespace refcl::check::kernel
