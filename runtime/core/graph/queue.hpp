// A command-queue: it turns the order of enqueueing into edges of the task graph.
#pragma once

#include <list>
#include <span>
#include <vector>

#include "runtime/core/graph/command_event.hpp"

namespace refcl {

class Queue final : public Object {
 public:
  static constexpr Kind kKind = Kind::queue;

  Queue(Ref<Context> context, Device& device, cl_command_queue_properties properties,
        std::vector<cl_queue_properties> property_list);
  ~Queue() override;

  Context& context() const { return *context_; }
  Device& device() const { return device_; }
  cl_command_queue_properties properties() const { return properties_; }
  const std::vector<cl_queue_properties>& property_list() const { return property_list_; }

  // Returns what the properties were.
  cl_command_queue_properties change_properties(cl_command_queue_properties which, bool enable);

  // If this throws, nothing has changed. With `caller_waits`, the calling thread may run the command itself.
  void enqueue(const Ref<CommandEvent>& event, std::span<const Ref<Event>> wait_list, bool caller_waits);

  // Only a schedule holds commands back, so under `fast` there is nothing to flush.
  void flush();
  std::uint64_t flushes() const { return flushes_; }

  // Flushes, and waits for every command enqueued so far.
  void finish();

  // The oldest unfinished command, or null.
  Ref<CommandEvent> oldest() const;

  std::vector<Ref<CommandEvent>> unfinished() const;

  // Forgets a command that has finished. May free the command and this queue.
  void retire(CommandEvent& event) noexcept;

 private:
  struct State {
    std::list<Ref<CommandEvent>> unfinished;  // oldest first
    CommandEvent* barrier = nullptr;          // the newest among them
    std::uint64_t enqueued = 0;

    std::vector<Ref<Event>> frontier() const;
  };

  const Ref<Context> context_;
  Device& device_;
  std::atomic<cl_command_queue_properties> properties_;
  const std::vector<cl_queue_properties> property_list_;
  std::atomic<std::uint64_t> flushes_ = 0;
  Guarded<State> state_;
};

}  // namespace refcl
