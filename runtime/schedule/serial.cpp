// The `serial` schedule.
#include <memory>

#include "runtime/exec/thread.hpp"
#include "runtime/schedule/ready_commands.hpp"
#include "runtime/schedule/schedules.hpp"

namespace refcl {
namespace {

class SerialSchedule final : public Schedule {
 public:
  SerialSchedule() {
    start_thread("refcl-schedule", [this] { serve(); });
  }

  bool hold(const Submission& submission) override {
    commands_.with_lock([&](ReadyCommands& commands) { commands.assign_rank(submission.event, 0); });
    return false;
  }

  bool take(CommandEvent& event) override {
    commands_.with_lock([&](ReadyCommands& commands) { commands.add(event); });
    added_.notify_one();
    return true;
  }

  void flush(Queue& /*queue*/) override {}
  void poll() override {}
  void wait_began(const Event& /*event*/) override {}
  void callback_added() override {}

 private:
  [[noreturn]] void serve() {
    while (true) {
      commands_.wait(added_, [](const ReadyCommands& commands) { return !commands.empty(); });
      commands_.with_lock([](ReadyCommands& commands) { return &commands.take_first(); })->start_here();
    }
  }

  Guarded<ReadyCommands> commands_;
  std::condition_variable added_;
};

}  // namespace

Schedule* start_serial_schedule() { return std::make_unique<SerialSchedule>().release(); }

}  // namespace refcl
