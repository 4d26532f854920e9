// Entry points that order commands and wait for them, and the commands that move no bytes.
#include "oracle/record/recorder.hpp"

namespace refcl::record {
namespace {

cl_int wait_for_events(cl_uint count, const cl_event* events) {
  return guard([&] {
    if (count == 0 || events == nullptr) return CL_INVALID_VALUE;
    const Ref<Event> first = resolve(events[0]);
    for (cl_uint index = 0; index < count; ++index) {
      if (resolve(events[index])->context != first->context) return CL_INVALID_CONTEXT;
    }
    for (cl_uint index = 0; index < count; ++index) Recorder::instance().wait_for(*resolve(events[index])->node);
    const cl_int code = driver(first->real).clWaitForEvents(count, Unwrapped(count, events));
    Recorder::instance().let_callbacks_run();
    return code;
  });
}

cl_int set_callback(cl_event handle, cl_int wanted, void (*callback)(cl_event, cl_int, void*), void* user_data) {
  using Call = std::function<void(cl_int)>;
  return guard([&] {
    const Ref<Event> event = resolve(handle);
    if (callback == nullptr) return CL_INVALID_VALUE;
    auto call = std::make_unique<Call>([=](cl_int status) {
      if (status <= CL_COMPLETE) Recorder::instance().learn_if_done(*event->node);
      callback(handle, status, user_data);
    });
    const auto relay = [](cl_event, cl_int status, void* data) {
      // The proxy may go with the call, and must not take the driver's event along on the driver's own thread.
      Recorder::instance().call_back([data, status] { (*std::unique_ptr<Call>(static_cast<Call*>(data)))(status); });
    };
    check(driver(event->real).clSetEventCallback(event->real, wanted, relay, call.get()));
    std::ignore = call.release();
    return CL_SUCCESS;
  });
}

cl_int mark(Request request) {
  request.follows_all = request.wait_count == 0;
  return guard([&] {
    return Recorder::instance().submit(request, nullptr, [&](const Turn& turn) {
      const auto call =
          request.is_barrier ? turn.calls.clEnqueueBarrierWithWaitList : turn.calls.clEnqueueMarkerWithWaitList;
      return call(turn.queue, turn.wait_count, turn.wait_list, turn.event);
    });
  });
}

using FreeFunction = void (*)(cl_command_queue, cl_uint, void**, void*);

// The application's function runs as a callback, since it may call back in.
cl_int free_svm(cl_command_queue handle, cl_uint count, void** pointers, FreeFunction function, void* user_data,
                cl_uint waits, const cl_event* wait_list, cl_event* event) {
  return guard([&] {
    const Ref<Queue> queue = resolve(handle);
    std::vector<void*> list(pointers, pointers + (pointers != nullptr ? count : 0));
    const auto job = std::make_shared<Job>();
    job->when_run = [=](bool has_succeeded) mutable {
      if (!has_succeeded) return;
      if (function != nullptr)
        return Recorder::instance().call_back([=]() mutable { function(queue->own(), count, list.data(), user_data); });
      queue->context->svm.with_lock([&](auto& stores) {
        for (void* pointer : list) stores.erase(reinterpret_cast<std::uintptr_t>(pointer));
      });
    };
    const FreeFunction nothing = [](cl_command_queue, cl_uint, void**, void*) {};
    return Recorder::instance().submit({handle, waits, wait_list, event}, job, [&](const Turn& turn) {
      return turn.calls.clEnqueueSVMFree(turn.queue, count, pointers, function != nullptr ? nothing : nullptr, nullptr,
                                         turn.wait_count, turn.wait_list, turn.event);
    });
  });
}

}  // namespace

void add_event_calls(cl_icd_dispatch& t) {
  t.clWaitForEvents = wait_for_events;
  t.clSetEventCallback = set_callback;
  t.clEnqueueSVMFree = free_svm;
  t.clFinish = [](cl_command_queue queue) {
    return guard([&] {
      Recorder::instance().finish(*resolve(queue));
      Recorder::instance().let_callbacks_run();
      return CL_SUCCESS;
    });
  };
  t.clCreateUserEvent = [](cl_context handle, cl_int* code_ret) {
    return guard(code_ret, [&](cl_int* code) {
      const Ref<Context> context = resolve(handle);
      return wrap(driver(context->real).clCreateUserEvent(context->real, code), context, nullptr,
                  std::make_shared<Node>());
    });
  };
  t.clSetUserEventStatus = [](cl_event handle, cl_int status) {
    return guard([&] {
      const Ref<Event> event = resolve(handle);
      return event->queue ? CL_INVALID_EVENT : Recorder::instance().settle(*event, status);
    });
  };

  t.clEnqueueMarkerWithWaitList = [](cl_command_queue queue, cl_uint waits, const cl_event* list, cl_event* event) {
    return mark({queue, waits, list, event});
  };
  t.clEnqueueBarrierWithWaitList = [](cl_command_queue queue, cl_uint waits, const cl_event* list, cl_event* event) {
    return mark({queue, waits, list, event, CL_FALSE, false, true});
  };
  t.clEnqueueMarker = [](cl_command_queue queue, cl_event* event) {
    return event != nullptr ? mark({queue, 0, nullptr, event}) : CL_INVALID_VALUE;
  };
  t.clEnqueueBarrier = [](cl_command_queue queue) { return mark({.queue = queue, .is_barrier = true}); };
  t.clEnqueueWaitForEvents = [](cl_command_queue queue, cl_uint waits, const cl_event* list) {
    if (waits == 0 || list == nullptr) return CL_INVALID_VALUE;
    return mark({.queue = queue, .wait_count = waits, .wait_list = list, .is_barrier = true});
  };

  t.clEnqueueMigrateMemObjects = [](cl_command_queue queue, cl_uint count, const cl_mem* memory,
                                    cl_mem_migration_flags flags, cl_uint waits, const cl_event* list,
                                    cl_event* event) {
    return guard([&] {
      return Recorder::instance().submit({queue, waits, list, event}, nullptr, [&](const Turn& turn) {
        return turn.calls.clEnqueueMigrateMemObjects(turn.queue, count, Unwrapped(count, memory), flags,
                                                     turn.wait_count, turn.wait_list, turn.event);
      });
    });
  };
  t.clEnqueueSVMMigrateMem = [](cl_command_queue queue, cl_uint count, const void** pointers, const size_t* sizes,
                                cl_mem_migration_flags flags, cl_uint waits, const cl_event* list, cl_event* event) {
    return guard([&] {
      return Recorder::instance().submit({queue, waits, list, event}, nullptr, [&](const Turn& turn) {
        return turn.calls.clEnqueueSVMMigrateMem(turn.queue, count, pointers, sizes, flags, turn.wait_count,
                                                 turn.wait_list, turn.event);
      });
    });
  };
}

}  // namespace refcl::record
