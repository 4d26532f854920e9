// Entry points of contexts.
#include "icd/api/device.hpp"
#include "icd/api/handles.hpp"
#include "icd/api/properties.hpp"
#include "icd/api/reply.hpp"
#include "runtime/startup/startup.hpp"

using namespace refcl;
using namespace refcl::api;

namespace {

using NotifyFunction = void(const char*, const void*, size_t, void*);

std::vector<cl_context_properties> read_context_properties(const cl_context_properties* list) {
  return read_properties(list, CL_INVALID_PROPERTY, [](cl_context_properties name, cl_context_properties value) {
    if (name == CL_CONTEXT_INTEROP_USER_SYNC) return value == CL_TRUE || value == CL_FALSE;
    if (name != CL_CONTEXT_PLATFORM) return false;
    require(value != 0, CL_INVALID_PLATFORM, "CL_CONTEXT_PLATFORM is null");
    resolve_platform(reinterpret_cast<cl_platform_id>(value));
    return true;
  });
}

cl_context make_context(Devices devices, std::vector<cl_context_properties> properties, NotifyFunction* callback,
                        void* user_data) {
  Context::Notify notify;
  if (callback != nullptr) notify = [=](const char* message) { callback(message, nullptr, 0, user_data); };
  Engine& engine = start_runtime();
  return publish(make_ref<Context>(engine, std::move(devices), std::move(properties), std::move(notify)));
}

}  // namespace

cl_context clCreateContext(const cl_context_properties* list, cl_uint device_count, const cl_device_id* devices,
                           NotifyFunction* callback, void* user_data, cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] {
    auto properties = read_context_properties(list);
    require_nonempty_list(device_count, devices, "devices");
    require_optional_callback(callback, user_data);
    return make_context(resolve_devices(device_count, devices), std::move(properties), callback, user_data);
  });
}

cl_context clCreateContextFromType(const cl_context_properties* list, cl_device_type type, NotifyFunction* callback,
                                   void* user_data, cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] {
    auto properties = read_context_properties(list);
    require_optional_callback(callback, user_data);
    return make_context(devices_of_type(Platform::instance(), type), std::move(properties), callback, user_data);
  });
}

cl_int clRetainContext(cl_context handle) { return retain(__func__, handle, Kind::context); }
cl_int clReleaseContext(cl_context handle) { return release(__func__, handle, Kind::context); }

cl_int clGetContextInfo(cl_context handle, cl_context_info name, size_t size, void* value, size_t* size_ret) {
  return call(__func__, [&] {
    const Ref<Context> context = resolve<Context>(handle);
    const Reply reply(name, size, value, size_ret);
    switch (name) {
      case CL_CONTEXT_REFERENCE_COUNT: return reply.with<cl_uint>(context->reference_count());
      case CL_CONTEXT_NUM_DEVICES: return reply.with<cl_uint>(static_cast<cl_uint>(context->devices().size()));
      case CL_CONTEXT_DEVICES: return reply.with_list<cl_device_id>(handles_of(context->devices()));
      case CL_CONTEXT_PROPERTIES: return reply.with_list<cl_context_properties>(context->properties());
      default: unknown_query(name);
    }
  });
}

cl_int clSetContextDestructorCallback(cl_context handle, void (*callback)(cl_context, void*), void* user_data) {
  return call(__func__, [&] {
    const Ref<Context> context = resolve<Context>(handle);
    require_callback(callback);
    context->on_destruction([=] { callback(handle, user_data); });
  });
}
