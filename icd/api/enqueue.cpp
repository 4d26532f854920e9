#include "icd/api/enqueue.hpp"

#include "icd/api/memory_rules.hpp"
#include "runtime/core/commands/mapping_command.hpp"

namespace refcl::api {

Enqueue::Enqueue(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list, cl_event* event_ret,
                 cl_int invalid_event)
    : queue_(resolve<Queue>(queue)), event_ret_(event_ret) {
  require_list(wait_count, wait_list, "the wait list", CL_INVALID_EVENT_WAIT_LIST);
  for (cl_event handle : std::span(wait_list, wait_count)) {
    wait_list_.push_back(resolve_in<Event>(context(), handle, invalid_event));
  }
}

void Enqueue::submit(cl_command_type type, std::unique_ptr<Command> command, cl_bool blocking) const {
  const auto event = make_ref<CommandEvent>(queue_, type, std::move(command));
  if (event_ret_ != nullptr) event->reserve_handle();
  event->inject_failure(fault_of_command());
  queue_->enqueue(event, wait_list_, blocking != CL_FALSE);
  if (blocking != CL_FALSE) {
    queue_->flush();
    const cl_int status = event->wait();
    require(status == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
            "the command, or one in its wait list, was terminated with the status {}", status);
  }
  if (event_ret_ != nullptr) *event_ret_ = publish(event);
}

void* Enqueue::map(cl_command_type type, const Operand& operand, cl_map_flags flags, cl_bool blocking) const {
  Memory* memory = operand.memory.get();
  const bool writes = check_map_flags(flags);
  if (memory != nullptr && (flags & CL_MAP_READ) != 0) require_host_may_read(*memory);
  if (memory != nullptr && writes) require_host_may_write(*memory);
  return map_region(operand, flags, [&](auto command) { submit(type, std::move(command), blocking); });
}

bool Enqueue::unmap(cl_command_type type, Operand owner, const void* pointer) const {
  return unmap_region(std::move(owner), pointer, [&](auto command) { submit(type, std::move(command)); });
}

}  // namespace refcl::api
