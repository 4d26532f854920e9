#include "icd/api/handles.hpp"

#include <array>

#include "runtime/base/log.hpp"

namespace refcl::api {
namespace {

struct KindFacts {
  std::string_view name;
  cl_int invalid;
};

constexpr std::array<KindFacts, 9> kKinds = {{
    {"platform", CL_INVALID_PLATFORM},
    {"device", CL_INVALID_DEVICE},
    {"context", CL_INVALID_CONTEXT},
    {"command-queue", CL_INVALID_COMMAND_QUEUE},
    {"memory object", CL_INVALID_MEM_OBJECT},
    {"sampler", CL_INVALID_SAMPLER},
    {"program", CL_INVALID_PROGRAM},
    {"kernel", CL_INVALID_KERNEL},
    {"event", CL_INVALID_EVENT},
}};

const KindFacts& facts(Kind kind) { return kKinds[static_cast<std::size_t>(kind)]; }

}  // namespace

cl_int invalid_code(Kind kind) { return facts(kind).invalid; }

Ref<Object> resolve_object(const void* handle, Kind kind, cl_int code) {
  Lookup lookup = Lookup::find(handle, kind);
  const std::string_view name = facts(kind).name;
  switch (lookup.outcome) {
    case Lookup::Outcome::found: break;
    case Lookup::Outcome::null: fail(code, "the {} is null", name);
    case Lookup::Outcome::foreign: fail(code, "{} is no {} of this driver", handle, name);
    case Lookup::Outcome::stale: fail(code, "the {} {} has been released", name, handle);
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
    require(resolve_object(handle, kind, invalid_code(kind))->release(), invalid_code(kind),
            "the application holds no reference to the {} {}", facts(kind).name, handle);
  });
}

}  // namespace refcl::api
