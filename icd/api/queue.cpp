// Entry points of command-queues, with markers and barriers.
#include "icd/api/queue.hpp"

#include "icd/api/enqueue.hpp"
#include "icd/api/properties.hpp"
#include "icd/api/reply.hpp"

using namespace refcl;
using namespace refcl::api;

namespace {

constexpr cl_command_queue_properties kHostProperties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

void check_queue_properties(cl_command_queue_properties bits, bool has_size) {
  require_known_bits(bits, kHostProperties | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, "CL_QUEUE_PROPERTIES");
  if ((bits & CL_QUEUE_ON_DEVICE) == 0) {
    require((bits & CL_QUEUE_ON_DEVICE_DEFAULT) == 0 && !has_size, CL_INVALID_VALUE,
            "CL_QUEUE_ON_DEVICE_DEFAULT and CL_QUEUE_SIZE need CL_QUEUE_ON_DEVICE");
    return;
  }
  require((bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0, CL_INVALID_VALUE,
          "CL_QUEUE_ON_DEVICE needs CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE");
  fail(CL_INVALID_QUEUE_PROPERTIES, "the device has no on-device queues");
}

void require_supported(cl_command_queue_properties bits, const Device& device) {
  require((bits & ~device.profile().queue_properties()) == 0, CL_INVALID_QUEUE_PROPERTIES,
          "the device has no out-of-order queues");
}

}  // namespace

cl_command_queue api::make_queue(cl_context context_handle, cl_device_id device_handle,
                                 const cl_queue_properties* list) {
  const Ref<Context> context = resolve<Context>(context_handle);
  Device& device = resolve_device_in(*context, device_handle);
  cl_command_queue_properties bits = 0;
  bool has_size = false;
  auto properties = read_properties(list, CL_INVALID_VALUE, [&](cl_queue_properties name, cl_queue_properties value) {
    if (name == CL_QUEUE_PROPERTIES) bits = value;
    if (name == CL_QUEUE_SIZE) has_size = true;
    return name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE;
  });
  check_queue_properties(bits, has_size);
  require_supported(bits, device);
  return publish(make_ref<Queue>(context, device, bits, std::move(properties)));
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* list, cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] { return make_queue(context, device, list); });
}

cl_command_queue clCreateCommandQueue(cl_context context_handle, cl_device_id device_handle,
                                      cl_command_queue_properties bits, cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] {
    const Ref<Context> context = resolve<Context>(context_handle);
    Device& device = resolve_device_in(*context, device_handle);
    require_known_bits(bits, kHostProperties, "properties");
    require_supported(bits, device);
    return publish(make_ref<Queue>(context, device, bits, std::vector<cl_queue_properties>()));
  });
}

cl_int clRetainCommandQueue(cl_command_queue handle) { return retain(__func__, handle, Kind::queue); }
cl_int clReleaseCommandQueue(cl_command_queue handle) { return release(__func__, handle, Kind::queue); }

cl_int clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t size, void* value,
                             size_t* size_ret) {
  return call(__func__, [&] {
    const Ref<Queue> queue = resolve<Queue>(handle);
    const Reply reply(name, size, value, size_ret);
    switch (name) {
      case CL_QUEUE_CONTEXT: return reply.with_handle<cl_context>(&queue->context());
      case CL_QUEUE_DEVICE: return reply.with<cl_device_id>(handle_of(queue->device()));
      case CL_QUEUE_REFERENCE_COUNT: return reply.with<cl_uint>(queue->reference_count());
      case CL_QUEUE_PROPERTIES: return reply.with<cl_command_queue_properties>(queue->properties());
      case CL_QUEUE_PROPERTIES_ARRAY: return reply.with_list<cl_queue_properties>(queue->property_list());
      case CL_QUEUE_DEVICE_DEFAULT: return reply.with<cl_command_queue>(nullptr);
      case CL_QUEUE_SIZE: fail(CL_INVALID_COMMAND_QUEUE, "only an on-device queue has a CL_QUEUE_SIZE");
      default: unknown_query(name);
    }
  });
}

cl_int clSetCommandQueueProperty(cl_command_queue handle, cl_command_queue_properties bits, cl_bool enable,
                                 cl_command_queue_properties* old_ret) {
  return call(__func__, [&] {
    const Ref<Queue> queue = resolve<Queue>(handle);
    require_known_bits(bits, kHostProperties, "properties");
    if (enable != CL_FALSE) require_supported(bits, queue->device());
    const cl_command_queue_properties old = queue->change_properties(bits, enable != CL_FALSE);
    if (old_ret != nullptr) *old_ret = old;
  });
}

cl_int clFlush(cl_command_queue handle) {
  return call(__func__, [&] { resolve<Queue>(handle)->flush(); });
}

cl_int clFinish(cl_command_queue handle) {
  return call(__func__, [&] { resolve<Queue>(handle)->finish(); });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list,
                                   cl_event* event) {
  return call(__func__, [&] { Enqueue(queue, wait_count, wait_list, event).submit(CL_COMMAND_MARKER, nullptr); });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list,
                                    cl_event* event) {
  return call(__func__, [&] { Enqueue(queue, wait_count, wait_list, event).submit(CL_COMMAND_BARRIER, nullptr); });
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue(queue, 0, nullptr, event);
    require_pointer(event, "event");
    enqueue.submit(CL_COMMAND_MARKER, nullptr);
  });
}

cl_int clEnqueueBarrier(cl_command_queue queue) {
  return call(__func__, [&] { Enqueue(queue, 0, nullptr, nullptr).submit(CL_COMMAND_BARRIER, nullptr); });
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* events) {
  return call(__func__, [&] {
    resolve<Queue>(queue);
    require_nonempty_list(count, events, "event_list");
    Enqueue(queue, count, events, nullptr, CL_INVALID_EVENT).submit(CL_COMMAND_BARRIER, nullptr);
  });
}
