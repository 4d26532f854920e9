// What every clEnqueue call has in common: a queue, a wait list, and an event that may be asked for.
#pragma once

#include <memory>
#include <vector>

#include "icd/api/handles.hpp"
#include "runtime/core/commands/transfer.hpp"
#include "runtime/core/graph/queue.hpp"

namespace refcl::api {

class Enqueue {
 public:
  Enqueue(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list, cl_event* event_ret,
          cl_int invalid_event = CL_INVALID_EVENT_WAIT_LIST);

  Context& context() const { return queue_->context(); }
  Device& device() const { return queue_->device(); }

  // A memory object that this queue can use.
  template <class T>
  Ref<T> memory(cl_mem handle) const {
    Ref<T> memory = resolve_in<T>(context(), handle);
    memory->require_usable_on(device());
    return memory;
  }

  // Comes last in its entry point. A blocking command that is terminated throws, and gives no event.
  void submit(cl_command_type type, std::unique_ptr<Command> command, cl_bool blocking = CL_FALSE) const;

  void copy(cl_command_type type, Operand from, Operand to, cl_bool blocking = CL_FALSE) const {
    submit(type, std::make_unique<CopyCommand>(std::move(from), std::move(to)), blocking);
  }

  // Checks the flags against the memory object's, maps the operand's region and returns its address.
  void* map(cl_command_type type, const Operand& operand, cl_map_flags flags, cl_bool blocking) const;

  // False, with nothing enqueued, if the memory object or SVM allocation has no mapping at that address.
  bool unmap(cl_command_type type, Operand owner, const void* pointer) const;

 private:
  Ref<Queue> queue_;
  std::vector<Ref<Event>> wait_list_;
  cl_event* event_ret_;
};

}  // namespace refcl::api
