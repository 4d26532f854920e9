#include "icd/api/handles.hpp"

#include <array>

#include "runtime/core/graph/queue.hpp"
#include "support/log.hpp"

namespace refcl::api {

cl_int invalid_code(Kind kind) {
  constexpr std::array<cl_int, 9> kCodes = {CL_INVALID_PLATFORM,      CL_INVALID_DEVICE,     CL_INVALID_CONTEXT,
                                            CL_INVALID_COMMAND_QUEUE, CL_INVALID_MEM_OBJECT, CL_INVALID_SAMPLER,
                                            CL_INVALID_PROGRAM,       CL_INVALID_KERNEL,     CL_INVALID_EVENT};
  return kCodes[static_cast<std::size_t>(kind)];
}

Ref<Object> resolve_object(const void* handle, Kind kind, cl_int code) {
  Lookup lookup = Lookup::find(handle, kind);
  const std::string_view name = name_of(kind);
  switch (lookup.outcome) {
    case Lookup::Outcome::found: break;
    case Lookup::Outcome::null: fail(code, "the {} is null", name);
    case Lookup::Outcome::foreign: fail(code, "{} is no {} of this driver", handle, name);
    case Lookup::Outcome::stale: throw Error(code, fmt::format("the {} {} has been released", name, handle), handle);
    case Lookup::Outcome::wrong_kind: fail(code, "{} is a handle, but of no {}", handle, name);
    case Lookup::Outcome::inherited: {
      static std::atomic<bool> has_explained = false;
      if (!has_explained.exchange(true)) {
        print_message("error: OpenCL objects do not survive fork(); create a new context in the child");
      }
      fail(code, "the {} {} belongs to the process that this one was forked from", name, handle);
    }
  }
  Call::note_handle(handle);
  return std::move(lookup.object);
}

Platform& resolve_platform(cl_platform_id handle) {
  Platform& platform = Platform::instance();
  require(handle == nullptr || handle == handle_of(platform), CL_INVALID_PLATFORM, "{} is not refcl's platform",
          static_cast<const void*>(handle));
  return platform;
}

Device& resolve_device(cl_device_id handle) {
  // One that the judge has added is found without the list, to which another thread may be adding.
  if (const Ref<Object> added = Lookup::find(handle, Kind::device).object) return static_cast<Device&>(*added);
  for (Device* device : Platform::instance().devices()) {
    if (handle_of(*device) == handle) return *device;
  }
  fail(CL_INVALID_DEVICE, "{} is no device of this driver", static_cast<const void*>(handle));
}

Device& resolve_device_in(const Context& context, cl_device_id handle) {
  Device& device = resolve_device(handle);
  require(context.has_device(device), CL_INVALID_DEVICE, "the device is not one of the context's");
  return device;
}

std::vector<cl_device_id> handles_of(const Devices& devices) {
  std::vector<cl_device_id> handles;
  for (const Device* device : devices) handles.push_back(handle_of(*device));
  return handles;
}

cl_int retain(const char* function, const void* handle, Kind kind) noexcept {
  return call(function, [&] { resolve_object(handle, kind, invalid_code(kind))->retain(); });
}

cl_int release(const char* function, const void* handle, Kind kind) noexcept {
  return call(function, [&] {
    // A forked child runs its parent's finalizers, which have nothing to free here and have done no wrong.
    if (Lookup::find(handle, kind).outcome == Lookup::Outcome::inherited) return;
    const Ref<Object> object = resolve_object(handle, kind, invalid_code(kind));
    if (kind == Kind::queue) static_cast<Queue&>(*object).flush();
    const cl_uint held = object->release();
    if (held == 1) tell_observers(&Observer::released, *object);
    if (held != 0) return;
    throw Error(invalid_code(kind),
                fmt::format("the application holds no reference to the {} {}", name_of(kind), handle), handle);
  });
}

}  // namespace refcl::api
