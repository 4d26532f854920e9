// From the application's handles to the runtime's objects, and back.
#pragma once

#include "icd/api/call.hpp"
#include "runtime/core/context/context.hpp"

namespace refcl::api {

template <Kind kKind>
struct HandleOf;
// clang-format off
template <> struct HandleOf<Kind::context> { using Type = cl_context; };
template <> struct HandleOf<Kind::queue> { using Type = cl_command_queue; };
template <> struct HandleOf<Kind::memory> { using Type = cl_mem; };
template <> struct HandleOf<Kind::sampler> { using Type = cl_sampler; };
template <> struct HandleOf<Kind::program> { using Type = cl_program; };
template <> struct HandleOf<Kind::kernel> { using Type = cl_kernel; };
template <> struct HandleOf<Kind::event> { using Type = cl_event; };
// clang-format on

template <class T>
using Handle = HandleOf<T::kKind>::Type;

// The CL_INVALID_ code of a kind.
cl_int invalid_code(Kind kind);

Ref<Object> resolve_object(const void* handle, Kind kind, cl_int code);

// Throws `code` for a handle that is null, stale, or of another kind or class.
template <class T>
Ref<T> resolve(Handle<T> handle, cl_int code = invalid_code(T::kKind)) {
  Ref<Object> object = resolve_object(handle, T::kKind, code);
  require(dynamic_cast<T*>(object.get()) != nullptr, code, "{} is not the type of object that this call takes",
          static_cast<const void*>(handle));
  return Ref<T>::adopt(static_cast<T*>(object.leak()));
}

// Likewise, for an object that must belong to the context.
template <class T>
Ref<T> resolve_in(const Context& context, Handle<T> handle, cl_int code = invalid_code(T::kKind)) {
  Ref<T> object = resolve<T>(handle, code);
  require(&object->context() == &context, CL_INVALID_CONTEXT, "{} belongs to another context",
          static_cast<const void*>(handle));
  return object;
}

// A null platform is left to the driver, and means this one.
Platform& resolve_platform(cl_platform_id handle);
Device& resolve_device(cl_device_id handle);
Device& resolve_device_in(const Context& context, cl_device_id handle);

// A new object's handle, with the application's first reference.
template <class T>
Handle<T> publish(const Ref<T>& object) {
  void* handle = object->publish();
  tell_observers(&Observer::published, *object);
  return static_cast<Handle<T>>(handle);
}

// The handle for a query or a callback.
template <class T>
Handle<T> hand_out(T& object) {
  return static_cast<Handle<T>>(object.hand_out());
}

inline cl_platform_id handle_of(const Platform& platform) { return static_cast<cl_platform_id>(platform.handle()); }
inline cl_device_id handle_of(const Device& device) { return static_cast<cl_device_id>(device.handle()); }
std::vector<cl_device_id> handles_of(const Devices& devices);

// Whole clRetain and clRelease entry points.
cl_int retain(const char* function, const void* handle, Kind kind) noexcept;
cl_int release(const char* function, const void* handle, Kind kind) noexcept;

}  // namespace refcl::api
