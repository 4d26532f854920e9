// Entry points of events.
#include "icd/api/handles.hpp"
#include "icd/api/reply.hpp"
#include "runtime/core/graph/queue.hpp"

using namespace refcl;
using namespace refcl::api;

cl_event clCreateUserEvent(cl_context context, cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] { return publish(make_ref<UserEvent>(resolve<Context>(context))); });
}

cl_int clRetainEvent(cl_event handle) { return retain(__func__, handle, Kind::event); }
cl_int clReleaseEvent(cl_event handle) { return release(__func__, handle, Kind::event); }

cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
  return call(__func__, [&] {
    const Ref<UserEvent> event = resolve<UserEvent>(handle);
    require(status <= CL_COMPLETE, CL_INVALID_VALUE, "status {} is neither CL_COMPLETE nor an error", status);
    event->settle(status);
  });
}

cl_int clWaitForEvents(cl_uint count, const cl_event* handles) {
  return call(__func__, [&] {
    require_nonempty_list(count, handles, "event_list");
    std::vector<Ref<Event>> events = {resolve<Event>(handles[0])};
    for (cl_event handle : std::span(handles, count).subspan(1)) {
      events.push_back(resolve_in<Event>(events.front()->context(), handle));
    }
    for (const Ref<Event>& event : events) {
      if (event->queue() != nullptr) event->queue()->flush();
    }
    cl_int worst = CL_COMPLETE;
    for (const Ref<Event>& event : events) worst = std::min(worst, event->wait());
    require(worst == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event has the status {}", worst);
  });
}

cl_int clSetEventCallback(cl_event handle, cl_int trigger, void (*callback)(cl_event, cl_int, void*), void* user_data) {
  return call(__func__, [&] {
    const Ref<Event> event = resolve<Event>(handle);
    require_callback(callback);
    require(trigger == CL_SUBMITTED || trigger == CL_RUNNING || trigger == CL_COMPLETE, CL_INVALID_VALUE,
            "status {} is not CL_SUBMITTED, CL_RUNNING or CL_COMPLETE", trigger);
    event->on_status(trigger, [=](Event& source, cl_int status) { callback(hand_out(source), status, user_data); });
  });
}

cl_int clGetEventInfo(cl_event handle, cl_event_info name, size_t size, void* value, size_t* size_ret) {
  return call(__func__, [&] {
    const Ref<Event> event = resolve<Event>(handle);
    const Reply reply(name, size, value, size_ret);
    switch (name) {
      case CL_EVENT_COMMAND_QUEUE: return reply.with_handle<cl_command_queue>(event->queue());
      case CL_EVENT_CONTEXT: return reply.with_handle<cl_context>(&event->context());
      case CL_EVENT_COMMAND_TYPE: return reply.with<cl_command_type>(event->type());
      case CL_EVENT_COMMAND_EXECUTION_STATUS: return reply.with<cl_int>(event->poll());
      case CL_EVENT_REFERENCE_COUNT: return reply.with<cl_uint>(event->reference_count());
      default: unknown_query(name);
    }
  });
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t size, void* value, size_t* size_ret) {
  return call(__func__, [&] {
    const Ref<Event> event = resolve<Event>(handle);
    const auto* command = dynamic_cast<const CommandEvent*>(event.get());
    require(command != nullptr, CL_PROFILING_INFO_NOT_AVAILABLE, "a user event has no times");
    const std::optional<ProfilingTimes> times = event->poll() == CL_COMPLETE ? command->times() : std::nullopt;
    require(times.has_value(), CL_PROFILING_INFO_NOT_AVAILABLE,
            "only a complete command of a queue with CL_QUEUE_PROFILING_ENABLE has times");
    const Reply reply(name, size, value, size_ret);
    switch (name) {
      case CL_PROFILING_COMMAND_QUEUED: return reply.with<cl_ulong>(times->queued);
      case CL_PROFILING_COMMAND_SUBMIT: return reply.with<cl_ulong>(times->submitted);
      case CL_PROFILING_COMMAND_START: return reply.with<cl_ulong>(times->started);
      case CL_PROFILING_COMMAND_END:
      case CL_PROFILING_COMMAND_COMPLETE: return reply.with<cl_ulong>(times->ended);  // no command has children
      default: unknown_query(name);
    }
  });
}
