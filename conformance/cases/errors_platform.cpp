// The specification's errors for platforms, devices, contexts, queues and events. Each row breaks one rule.
#include "conformance/harness/harness.hpp"

namespace refcl::conformance {
namespace {

constexpr cl_uint kNoSuchName = 0x7fff;

CASE("errors/platforms-and-devices", required::kDevices, "Platform and device queries return the listed errors.") {
  cl_platform_id id = platform();
  cl_device_id device = first_device(id);
  cl_device_id found = nullptr;
  cl_uint count = 0;
  char byte = 0;
  size_t size = 0;
  REFUSES(CL_INVALID_VALUE, clGetPlatformInfo(id, kNoSuchName, 0, nullptr, &size));
  REFUSES(CL_INVALID_VALUE, clGetPlatformInfo(id, CL_PLATFORM_VERSION, 1, &byte, nullptr));
  REFUSES(CL_INVALID_DEVICE_TYPE, clGetDeviceIDs(id, 0, 1, &found, &count));
  REFUSES(CL_INVALID_VALUE, clGetDeviceIDs(id, CL_DEVICE_TYPE_ALL, 0, &found, &count));
  REFUSES(CL_INVALID_VALUE, clGetDeviceIDs(id, CL_DEVICE_TYPE_ALL, 1, nullptr, nullptr));
  REFUSES(CL_DEVICE_NOT_FOUND, clGetDeviceIDs(id, CL_DEVICE_TYPE_CUSTOM, 1, &found, &count));
  REFUSES(CL_INVALID_VALUE, clGetDeviceInfo(device, kNoSuchName, 0, nullptr, &size));
  REFUSES(CL_INVALID_VALUE, clGetDeviceInfo(device, CL_DEVICE_TYPE, 1, &byte, nullptr));
  const cl_device_partition_property no_such_partition[] = {kNoSuchName, 1, 0};
  REFUSES(CL_INVALID_VALUE, clCreateSubDevices(device, no_such_partition, 1, &found, &count));
}

CASE("errors/contexts", required::kContexts, "Making and querying contexts returns the listed errors.") {
  const Session session;
  const cl_device_id* device = &session.device;
  const auto id = reinterpret_cast<cl_context_properties>(platform());
  const cl_context_properties plain[] = {CL_CONTEXT_PLATFORM, id, 0};
  const cl_context_properties unknown[] = {CL_CONTEXT_PLATFORM, id, kNoSuchName, 1, 0};
  const cl_context_properties twice[] = {CL_CONTEXT_PLATFORM, id, CL_CONTEXT_PLATFORM, id, 0};
  const cl_device_id with_null[] = {session.device, nullptr};
  char byte = 0;
  size_t size = 0;
  REFUSES_TO_MAKE(CL_INVALID_PROPERTY, clCreateContext, unknown, 1, device, nullptr, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_PROPERTY, clCreateContext, twice, 1, device, nullptr, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateContext, plain, 0, device, nullptr, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateContext, plain, 1, nullptr, nullptr, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateContext, plain, 1, device, nullptr, &byte);
  REFUSES_TO_MAKE(CL_INVALID_DEVICE, clCreateContext, plain, 2, with_null, nullptr, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_DEVICE_TYPE, clCreateContextFromType, plain, 0, nullptr, nullptr);
  REFUSES_TO_MAKE(CL_DEVICE_NOT_FOUND, clCreateContextFromType, plain, CL_DEVICE_TYPE_CUSTOM, nullptr, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateContextFromType, plain, CL_DEVICE_TYPE_ALL, nullptr, &byte);
  REFUSES(CL_INVALID_VALUE, clGetContextInfo(session.context, kNoSuchName, 0, nullptr, &size));
  REFUSES(CL_INVALID_VALUE, clGetContextInfo(session.context, CL_CONTEXT_DEVICES, 1, &byte, nullptr));
  if (session.has_version(3, 0))
    REFUSES(CL_INVALID_VALUE, clSetContextDestructorCallback(session.context, nullptr, nullptr));
}

CASE("errors/queues", required::kQueues, "Making and querying queues returns the listed errors.") {
  const Session session;
  cl_context context = session.context;
  cl_device_id device = session.device;
  constexpr cl_queue_properties kNoSuchBit = 1 << 20;
  char byte = 0;
  size_t size = 0;
  REFUSES_TO_MAKE(CL_INVALID_DEVICE, clCreateCommandQueue, context, nullptr, 0);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateCommandQueue, context, device, kNoSuchBit);
  REFUSES(CL_INVALID_VALUE, clGetCommandQueueInfo(session.queue, kNoSuchName, 0, nullptr, &size));
  REFUSES(CL_INVALID_VALUE, clGetCommandQueueInfo(session.queue, CL_QUEUE_CONTEXT, 1, &byte, nullptr));
  if (!session.has_version(2, 0)) return;
  const cl_queue_properties unknown_name[] = {kNoSuchName, 1, 0};
  const cl_queue_properties unknown_bit[] = {CL_QUEUE_PROPERTIES, kNoSuchBit, 0};
  REFUSES_TO_MAKE(CL_INVALID_DEVICE, clCreateCommandQueueWithProperties, context, nullptr, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateCommandQueueWithProperties, context, device, unknown_name);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateCommandQueueWithProperties, context, device, unknown_bit);
  REFUSES(CL_INVALID_COMMAND_QUEUE, clGetCommandQueueInfo(session.queue, CL_QUEUE_SIZE, sizeof size, &size, nullptr));
}

CASE("errors/events", required::kEvents, "Setting, waiting for and querying events returns the listed errors.") {
  const Session session;
  const Session elsewhere;
  const Event user = session.finished_event();
  const Event pending = session.user_event();
  const Event foreign = elsewhere.finished_event();
  const Event command = marker(session.queue);
  wait(command);
  const cl_event two_contexts[] = {user, foreign};
  const cl_event with_null[] = {user, nullptr};
  const auto ignore = [](cl_event, cl_int, void*) {};
  char byte = 0;
  size_t size = 0;
  REFUSES(CL_INVALID_EVENT, clSetUserEventStatus(command, CL_COMPLETE));
  REFUSES(CL_INVALID_VALUE, clSetUserEventStatus(pending, CL_SUBMITTED));
  REFUSES(CL_INVALID_OPERATION, clSetUserEventStatus(user, CL_COMPLETE));
  REFUSES(CL_INVALID_VALUE, clWaitForEvents(0, user.address()));
  REFUSES(CL_INVALID_CONTEXT, clWaitForEvents(2, two_contexts));
  REFUSES(CL_INVALID_EVENT, clWaitForEvents(2, with_null));
  REFUSES(CL_INVALID_VALUE, clSetEventCallback(command, CL_COMPLETE, nullptr, nullptr));
  REFUSES(CL_INVALID_VALUE, clSetEventCallback(command, CL_QUEUED, ignore, nullptr));
  REFUSES(CL_INVALID_VALUE, clSetEventCallback(command, -1, ignore, nullptr));
  REFUSES(CL_INVALID_VALUE, clGetEventInfo(command, kNoSuchName, 0, nullptr, &size));
  REFUSES(CL_INVALID_VALUE, clGetEventInfo(command, CL_EVENT_CONTEXT, 1, &byte, nullptr));
}

CASE("errors/wait-lists", required::kMarkers, "Markers and barriers check their wait lists.") {
  const Session session;
  const Session elsewhere;
  const Event event = session.finished_event();
  const Event foreign = elsewhere.finished_event();
  const cl_event with_null[] = {event, nullptr};
  cl_command_queue queue = session.queue;
  REFUSES(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList(queue, 1, nullptr, nullptr));
  REFUSES(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList(queue, 0, event.address(), nullptr));
  REFUSES(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList(queue, 2, with_null, nullptr));
  REFUSES(CL_INVALID_CONTEXT, clEnqueueMarkerWithWaitList(queue, 1, foreign.address(), nullptr));
  REFUSES(CL_INVALID_EVENT_WAIT_LIST, clEnqueueBarrierWithWaitList(queue, 1, nullptr, nullptr));
  REFUSES(CL_INVALID_EVENT_WAIT_LIST, clEnqueueBarrierWithWaitList(queue, 0, event.address(), nullptr));
  REFUSES(CL_INVALID_EVENT_WAIT_LIST, clEnqueueBarrierWithWaitList(queue, 2, with_null, nullptr));
  REFUSES(CL_INVALID_CONTEXT, clEnqueueBarrierWithWaitList(queue, 1, foreign.address(), nullptr));
  REFUSES(CL_INVALID_VALUE, clEnqueueMarker(queue, nullptr));
}

CASE("errors/profiling", required::kProfiling, "Times that do not exist give CL_PROFILING_INFO_NOT_AVAILABLE.") {
  const Session session;
  const Queue profiling = session.new_queue(CL_QUEUE_PROFILING_ENABLE);
  const Memory buffer = session.ints(4);
  const Event unprofiled = fill(session.queue, buffer, 1);
  wait(unprofiled);
  const Event user = session.user_event();
  const Event profiled = fill(profiling, buffer, 1, {user});
  constexpr cl_profiling_info kName = CL_PROFILING_COMMAND_QUEUED;
  cl_ulong time = 0;
  REFUSES(CL_PROFILING_INFO_NOT_AVAILABLE, clGetEventProfilingInfo(profiled, kName, sizeof time, &time, nullptr));
  settle(user);
  wait(profiled);
  REFUSES(CL_PROFILING_INFO_NOT_AVAILABLE, clGetEventProfilingInfo(unprofiled, kName, sizeof time, &time, nullptr));
  REFUSES(CL_PROFILING_INFO_NOT_AVAILABLE, clGetEventProfilingInfo(user, kName, sizeof time, &time, nullptr));
  REFUSES(CL_INVALID_VALUE, clGetEventProfilingInfo(profiled, kNoSuchName, sizeof time, &time, nullptr));
  REFUSES(CL_INVALID_VALUE, clGetEventProfilingInfo(profiled, kName, 1, &time, nullptr));
}

}  // namespace
}  // namespace refcl::conformance
