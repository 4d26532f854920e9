// Tells `refcl check` and `refcl shake` how far the application gets, so that they pass none that tested nothing.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>

#include "runtime/core/graph/command_event.hpp"
#include "runtime/watch/watchers.hpp"
#include "support/journal.hpp"

namespace refcl {
namespace {

// An application that falls back to the host does so when one of these fails.
constexpr auto kStepsToALaunch =
    std::to_array<std::string_view>({"clCreateProgramWith", "clBuildProgram", "clCompileProgram", "clLinkProgram",
                                     "clCreateKernel", "clSetKernelArg", "clEnqueueNDRangeKernel", "clEnqueueTask"});

class Progress final : public Observer {
 public:
  void published(Object& object) override {
    if (object.kind() != Kind::queue) tell_once(object.kind() == Kind::context ? Event::context : Event::work);
  }

  void svm_allocated(Storage& /*storage*/) override { tell_once(Event::work); }

  void enqueued(const Submission& submission) override {
    const bool is_launch = submission.command != nullptr && !submission.command->kernel_name().empty();
    tell_once(is_launch ? Event::launch : Event::work);
  }

  void call_failed(std::string_view function, const Failure& failure) override {
    if (std::ranges::none_of(kStepsToALaunch, [&](std::string_view step) { return function.starts_with(step); }))
      return;
    if (is_first(Event::refusal))
      tell({Event::refusal, fmt::format("{} returned {}", function, error_name(failure.code))});
  }

 private:
  using Event = JournalEvent::Kind;

  static void tell(const JournalEvent& event) { tell_command(kCheckJournalVariable, event); }

  void tell_once(Event event) {
    if (is_first(event)) tell({event});
  }

  bool is_first(Event event) {
    const unsigned bit = 1U << static_cast<unsigned>(event);
    return (told_.fetch_or(bit) & bit) == 0;
  }

  std::atomic<unsigned> told_ = 0;
};

}  // namespace

Observer& start_progress() { return *std::make_unique<Progress>().release(); }

}  // namespace refcl
