#include "icd/api/enqueue.hpp"

#include "icd/api/memory_rules.hpp"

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
  queue_->enqueue(event, wait_list_, blocking != CL_FALSE);
  if (blocking != CL_FALSE) {
    const cl_int status = event->wait();
    require(status == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
            "the command was terminated, because an event in its wait list has the status {}", status);
  }
  if (event_ret_ != nullptr) *event_ret_ = publish(event);
}

void* Enqueue::map(cl_command_type type, const Operand& operand, cl_map_flags flags, cl_bool blocking) const {
  Memory& memory = *operand.memory;
  const bool writes = check_map_flags(flags);
  if ((flags & CL_MAP_READ) != 0) require_host_may_read(memory);
  if (writes) require_host_may_write(memory);
  memory.add_mapping(operand.region, writes);
  try {
    submit(type, std::make_unique<InPlaceCommand>(std::vector{operand}), blocking);
  } catch (...) {
    memory.remove_mapping(operand.region.start);
    throw;
  }
  return operand.region.start;
}

}  // namespace refcl::api
