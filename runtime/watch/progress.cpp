// Tells `refcl check` and `refcl shake` how far the application gets, so that they pass none that tested nothing.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>

#include "runtime/core/graph/command_event.hpp"
#include "runtime/watch/watchers.hpp"
#include "support/guarded.hpp"
#include "support/journal.hpp"

namespace refcl {
namespace {

// An application that falls back to the host does so when one of these fails.
constexpr auto kStepsToALaunch =
    std::to_array<std::string_view>({"clCreateProgramWith", "clBuildProgram", "clCompileProgram", "clLinkProgram",
                                     "clCreateKernel", "clSetKernelArg", "clEnqueueNDRangeKernel", "clEnqueueTask"});

// Or one of these, if it has a program to launch.
constexpr auto kStepsToArguments = std::to_array<std::string_view>(
    {"clCreateCommandQueue", "clCreateBuffer", "clCreateSubBuffer", "clCreateImage", "clCreateSampler", "clSVMAlloc",
     "clHostMemAllocINTEL", "clDeviceMemAllocINTEL", "clSharedMemAllocINTEL"});

class Progress final : public Observer {
 public:
  void published(Object& object) override {
    if (object.kind() != Kind::queue) tell_once(object.kind() == Kind::context ? Event::context : Event::work);
    if (object.kind() != Kind::program) return;
    setting_up_.with_lock([&](SettingUp& state) {
      state.has_program = true;
      tell_of_refusal(state);
    });
  }

  void svm_allocated(Storage& /*storage*/) override { tell_once(Event::work); }

  void enqueued(const Submission& submission) override {
    const bool is_launch = submission.command != nullptr && !submission.command->kernel_name().empty();
    tell_once(is_launch ? Event::launch : Event::work);
  }

  void call_failed(std::string_view function, const Failure& failure) override {
    const auto is_it = [&](std::string_view step) { return function.starts_with(step); };
    const bool is_step = std::ranges::any_of(kStepsToALaunch, is_it);
    if (!is_step && std::ranges::none_of(kStepsToArguments, is_it)) return;
    setting_up_.with_lock([&](SettingUp& state) {
      if (state.refusal.empty()) state.refusal = fmt::format("{} returned {}", function, error_name(failure.code));
      state.has_program |= is_step;
      tell_of_refusal(state);
    });
  }

 private:
  using Event = JournalEvent::Kind;

  struct SettingUp {
    bool has_program = false;
    std::string refusal;
  };

  void tell_of_refusal(const SettingUp& state) {
    if (state.has_program && !state.refusal.empty() && is_first(Event::refusal)) tell({Event::refusal, state.refusal});
  }

  static void tell(const JournalEvent& event) { tell_command(kCheckJournalVariable, event); }

  void tell_once(Event event) {
    if (is_first(event)) tell({event});
  }

  bool is_first(Event event) {
    const unsigned bit = 1U << static_cast<unsigned>(event);
    return (told_.fetch_or(bit) & bit) == 0;
  }

  std::atomic<unsigned> told_ = 0;
  Guarded<SettingUp> setting_up_;
};

}  // namespace

Observer& start_progress() { return *std::make_unique<Progress>().release(); }

}  // namespace refcl
