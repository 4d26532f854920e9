#include "runtime/check/screen/screened_launch.hpp"

#include <deque>
#include <mutex>

#include "runtime/check/kernel/byte_states.hpp"
#include "runtime/check/kernel/describe.hpp"
#include "runtime/check/screen/group_screen.hpp"
#include "runtime/exec/run_kernel.hpp"
#include "support/error.hpp"

namespace refcl::check::screen {
namespace {

using abi::check::kFirstArgument;
using abi::check::Operation;

// Screened code that lends a screen to each range of groups.
class ScreenedLaunch final : public compiler::KernelCode {
 public:
  ScreenedLaunch(const KernelCommand& command, FindingKinds kinds, AtomicUpdates& updates)
      : command_(command),
        code_(*command.screened_code()),
        tables_(*code_.check_tables()),
        kinds_(kinds),
        updates_(updates),
        objects_(command, tables_, kinds) {}
  ScreenedLaunch(const ScreenedLaunch&) = delete;
  ScreenedLaunch& operator=(const ScreenedLaunch&) = delete;
  ~ScreenedLaunch() override { updates_.let_in_others(); }

  std::size_t scratch_size(const abi::Launch& launch) const noexcept override { return code_.scratch_size(launch); }
  const abi::check::Tables* check_tables() const noexcept override { return nullptr; }

  void run(const abi::Launch& launch, const abi::GroupRange& range) const noexcept override {
    try {
      GroupScreen& screen = borrow_screen();
      screen.run(code_, launch, range);
      const std::scoped_lock lock(mutex_);
      idle_.push_back(&screen);
    } catch (const std::bad_alloc&) {
      is_stopped_ = true;
    }
  }

  std::optional<Footprint> run(Workers& workers) {
    if (!objects_.can_be_screened() || !keep_out_other_updates()) return std::nullopt;
    try {
      run_kernel(workers, *this, command_.screened_launch());
    } catch (const Error&) {
      is_stopped_ = true;  // exact code may need less private memory
    }
    const bool has_passed = !is_stopped_;
    Footprint footprint;
    for (std::size_t index = 0; index < objects_.targets().size(); ++index) {
      const ScreenedObject& object = objects_.all()[kFirstArgument + index];
      if (object.storage == nullptr) continue;
      Touched touched = touched_through(index);
      ByteSet changed = touched.written;
      changed.add(touched.atomic);
      if (!changed.empty()) has_passed ? keep(object, changed) : object.written->backup.restore(changed);
      if (kinds_.need_footprints() && !(changed.empty() && touched.read.empty()))
        footprint.push_back(std::move(touched));
    }
    return has_passed ? std::optional(std::move(footprint)) : std::nullopt;
  }

 private:
  GroupScreen& borrow_screen() const {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return screens_.emplace_back(objects_, tables_.sub_group_size, kinds_, is_stopped_);
    GroupScreen* screen = idle_.back();
    idle_.pop_back();
    return *screen;
  }

  bool keep_out_other_updates() {
    for (std::size_t id = kFirstArgument; id < objects_.all().size(); ++id) {
      const Storage* storage = objects_.all()[id].storage;
      if (storage != nullptr && tables_.uses[id].is_updated_atomically &&
          !updates_.keep_out_others(*storage, is_stopped_)) {
        return false;
      }
    }
    return true;
  }

  ByteSet bytes_of(std::size_t id, Operation operation) {
    CellSet* all = nullptr;
    for (GroupScreen& screen : screens_) {
      if (id >= screen.objects().size()) continue;
      CellSet& cells = screen.objects()[id].touched(operation);
      if (all != nullptr) all->add(cells);
      if (all == nullptr) all = &cells;
    }
    return all != nullptr ? all->bytes(objects_.all()[id].cell_shift) : ByteSet();
  }

  Touched touched_through(std::size_t target) {
    const std::size_t id = kFirstArgument + target;
    return {.storage = Ref(objects_.all()[id].storage),
            .memory = objects_.targets()[target].memory,
            .argument = target < command_.targets().size() ? kernel::name_of_argument(command_.info(), target) : "",
            .read = bytes_of(id, Operation::read),
            .written = bytes_of(id, Operation::write),
            .atomic = bytes_of(id, Operation::atomic_write)};
  }

  static void keep(const ScreenedObject& object, const ByteSet& changed) {
    if (object.states != nullptr) kernel::mark_written(*object.storage, changed);
  }

  const KernelCommand& command_;
  const compiler::KernelCode& code_;
  const abi::check::Tables& tables_;
  const FindingKinds kinds_;
  AtomicUpdates& updates_;
  const ScreenedObjects objects_;

  mutable std::atomic<bool> is_stopped_ = false;
  alignas(64) mutable std::mutex mutex_;  // away from the flag, which every check reads
  mutable std::deque<GroupScreen> screens_;
  mutable std::vector<GroupScreen*> idle_;
};

}  // namespace

std::optional<Footprint> run_screened(const KernelCommand& command, Workers& workers, FindingKinds kinds,
                                      AtomicUpdates& updates) {
  return ScreenedLaunch(command, kinds, updates).run(workers);
}

}  // namespace refcl::check::screen
