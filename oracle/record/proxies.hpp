// The objects that the application holds in place of the driver's.
//
// The recorder is a driver to the loader, and a loader to the driver. That needs nothing of the loader but cl_khr_icd,
// so it works under all of them, however the application got hold of one. Each proxy owns one of the driver's
// references, and counts the application's by itself.
#pragma once

#include <CL/cl_icd.h>

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "oracle/record/order.hpp"
#include "oracle/record/real_driver.hpp"
#include "oracle/trace/model.hpp"
#include "runtime/object/object.hpp"
#include "runtime/storage/region.hpp"
#include "support/error.hpp"
#include "support/guarded.hpp"
#include "support/sanitizers.hpp"

namespace refcl::record {

// Throws the code unless it is CL_SUCCESS.
void check(cl_int code);

template <class RealHandle, Kind kItsKind, cl_int kItsCode, auto kRelease = nullptr>
class Proxy : public Object {
 public:
  using Handle = RealHandle;
  static constexpr Kind kKind = kItsKind;
  static constexpr cl_int kInvalid = kItsCode;

  explicit Proxy(Handle real) : Object(kKind), real(real) {}

  // Valid for as long as the proxy lives, as a driver's handles tend to be.
  Handle own() {
    reserve_handle();
    return static_cast<Handle>(hand_out());
  }

  const Handle real;

 private:
  // Before the members, among which is whatever the driver's object was made from.
  void destroy() noexcept override {
    if constexpr (kRelease != nullptr) (driver(real).*kRelease)(real);
    Object::destroy();
  }
};

struct Platform final : Proxy<cl_platform_id, Kind::platform, CL_INVALID_PLATFORM> {
  using Proxy::Proxy;
};

struct Device final : Proxy<cl_device_id, Kind::device, CL_INVALID_DEVICE> {
  using Proxy::Proxy;
  trace::Content description;  // once it has run a command
};

// Platforms and devices last as long as the process.
cl_platform_id own_handle(cl_platform_id real);
cl_device_id own_handle(cl_device_id real);

// The bytes behind a buffer and its sub-buffers, an image, or an SVM or USM allocation.
struct Store final : RefCounted {
  struct Mapping {
    void* pointer;
    const void* through;  // the memory object, if any
    cl_map_flags flags;
    trace::Operand operand;
    Region host;
    bool is_open = false;    // its map has run, and its unmap has not
    bool is_ending = false;  // its unmap was enqueued
  };

  // A trace has unified shared memory as SVM, which more drivers can replay.
  struct Usm {
    cl_uint type;  // as CL_MEM_ALLOC_TYPE_INTEL
    Users users = {};
    std::function<void()> free = nullptr;  // put off until no command that is held back has the store
  };

  Store(trace::Block block, cl_mem real) : block(std::move(block)), real(real) {}
  ~Store() override;

  trace::Block block;  // all of it; numbered when a command first uses it
  const cl_mem real;   // kept alive by whoever has the store; null for SVM
  bool hides_from_host = false;
  bool is_out_of_reach = false;  // the application has never had a pointer to its bytes
  std::list<std::shared_ptr<Mapping>> mappings;
  std::optional<Usm> usm;
};

// What proxies share is under the recorder's lock, unless it is Guarded or never changes.
struct Context final : Proxy<cl_context, Kind::context, CL_INVALID_CONTEXT, &cl_icd_dispatch::clReleaseContext> {
  using Proxy::Proxy;
  ~Context() override;

  // A queue of the recorder's own, which nothing ever holds back.
  cl_command_queue private_queue(const Device& device);

  // The allocation that holds the address, or null.
  Ref<Store> find_svm(const void* address) const;

  std::map<const Device*, cl_command_queue> private_queues;
  Guarded<std::map<std::uint64_t, Ref<Store>, std::greater<>>> svm;  // by address
};

struct Queue final
    : Proxy<cl_command_queue, Kind::queue, CL_INVALID_COMMAND_QUEUE, &cl_icd_dispatch::clReleaseCommandQueue> {
  Queue(cl_command_queue real, Ref<Context> context, Ref<Device> device)
      : Proxy(real), context(std::move(context)), device(std::move(device)) {}

  const Ref<Context> context;
  const Ref<Device> device;
  const std::shared_ptr<QueueOrder> order = std::make_shared<QueueOrder>();
};

struct Memory final : Proxy<cl_mem, Kind::memory, CL_INVALID_MEM_OBJECT, &cl_icd_dispatch::clReleaseMemObject> {
  // Asks the driver what it has made.
  Memory(cl_mem real, Ref<Context> context, Ref<Memory> parent);

  const Ref<Context> context;
  const Ref<Memory> parent;
  Ref<Store> store;     // null for what a trace cannot hold, such as a pipe
  trace::Operand view;  // its offset is in the store
};

struct Sampler final : Proxy<cl_sampler, Kind::sampler, CL_INVALID_SAMPLER, &cl_icd_dispatch::clReleaseSampler> {
  Sampler(cl_sampler real, Ref<Context> context) : Proxy(real), context(std::move(context)) {}

  const Ref<Context> context;
};

// How a program was made, for one device.
struct Recipe {
  trace::Program program;
  std::vector<std::string> tested_macros;
  std::string obstacle;
};

struct Program final : Proxy<cl_program, Kind::program, CL_INVALID_PROGRAM, &cl_icd_dispatch::clReleaseProgram> {
  struct Build {
    std::shared_ptr<const Recipe> recipe;
    trace::Content stored = {};  // from its first launch on
    std::uint64_t number = 0;    // likewise
  };

  Program(cl_program real, Ref<Context> context) : Proxy(real), context(std::move(context)) {}

  const Ref<Context> context;
  std::optional<std::string> source;
  Guarded<std::map<std::uint32_t, std::uint64_t>> constants;  // the specialization constants that have been set
  Guarded<std::map<cl_device_id, Build>> builds;              // by the driver's device
};

struct Kernel final : Proxy<cl_kernel, Kind::kernel, CL_INVALID_KERNEL, &cl_icd_dispatch::clReleaseKernel> {
  // No reference: clSetKernelArg does not retain.
  struct Argument {
    trace::Operand operand;
    const void* memory = nullptr;
    const void* svm = nullptr;
    bool is_buffer_address = false;
  };
  struct State {
    std::vector<Argument> arguments;
    std::vector<const void*> indirect_svm;
    std::vector<const void*> indirect_usm;
    std::set<cl_uint> indirect_usm_types;
    bool follows_buffer_addresses = false;
  };

  Kernel(cl_kernel real, Ref<Program> program) : Proxy(real), program(std::move(program)) {}

  const Ref<Program> program;
  Guarded<State> state;
};

struct Event final : Proxy<cl_event, Kind::event, CL_INVALID_EVENT, &cl_icd_dispatch::clReleaseEvent> {
  Event(cl_event real, Ref<Context> context, Ref<Queue> queue, NodeRef node)
      : Proxy(real), context(std::move(context)), queue(std::move(queue)), node(std::move(node)) {}

  const Ref<Context> context;
  const Ref<Queue> queue;  // null for a user event
  const NodeRef node;
};

// The proxy for each type of handle.
Platform proxy_for(cl_platform_id);
Device proxy_for(cl_device_id);
Context proxy_for(cl_context);
Queue proxy_for(cl_command_queue);
Memory proxy_for(cl_mem);
Sampler proxy_for(cl_sampler);
Program proxy_for(cl_program);
Kernel proxy_for(cl_kernel);
Event proxy_for(cl_event);

template <class Handle>
using ProxyFor = decltype(proxy_for(std::declval<Handle>()));

// Null unless the address is the handle of such a proxy.
template <class T>
Ref<T> find(const void* handle) {
  return Ref<T>::adopt(static_cast<T*>(Lookup::find(handle, T::kKind).object.leak()));
}

template <class Handle>
Ref<ProxyFor<Handle>> resolve(Handle handle, cl_int code = ProxyFor<Handle>::kInvalid) {
  Ref<ProxyFor<Handle>> proxy = find<ProxyFor<Handle>>(handle);
  check(proxy ? CL_SUCCESS : code);
  return proxy;
}

// The driver's form of an argument. All but handles stay as they are.
template <class T>
T unwrap(T argument) {
  if constexpr (std::is_pointer_v<T> && requires { &ProxyFor<T>::real; }) {
    return argument != nullptr ? resolve(argument)->real : nullptr;
  } else {
    return argument;
  }
}

// A list of handles in the driver's form. It is null exactly if the application's was.
template <class Handle>
class Unwrapped {
 public:
  Unwrapped(cl_uint count, const Handle* list) : is_null_(list == nullptr) {
    for (cl_uint index = 0; !is_null_ && index < count; ++index) reals_.push_back(unwrap(list[index]));
    reals_.push_back(nullptr);
  }
  operator const Handle*() const { return is_null_ ? nullptr : reals_.data(); }

 private:
  const bool is_null_;
  std::vector<Handle> reals_;
};

// The handle of a new proxy, with the application's first reference.
template <class T>
T::Handle publish(const Ref<T>& proxy) {
  proxy->publish();
  return proxy->own();
}

// The boundary of an entry point that returns a code.
template <class Body>
cl_int guard(Body&& body) noexcept {
  const sanitizers::DriverCode scope;
  try {
    return body();
  } catch (...) {
    return current_failure().code;
  }
}

// That of one which returns a handle or a pointer. The body is given a place for the driver's code.
template <class Body>
auto guard(cl_int* errcode_ret, Body&& body) noexcept {
  decltype(body(errcode_ret)) result = nullptr;
  const cl_int code = guard([&] {
    cl_int of_driver = CL_SUCCESS;
    result = body(&of_driver);
    return of_driver;
  });
  if (errcode_ret != nullptr) *errcode_ret = code;
  return result;
}

// Publishes a proxy for the object that the driver has made, if it has made one.
template <class Handle, class... Arguments>
Handle wrap(Handle real, Arguments&&... arguments) {
  return real != nullptr ? publish(make_ref<ProxyFor<Handle>>(real, std::forward<Arguments>(arguments)...)) : nullptr;
}

// Null unless the recorder can pass this function of an extension on.
void* find_function(std::string_view name);

cl_int set_buffer_address_argument(cl_kernel handle, cl_uint index, cl_ulong address);

// As find_function, for cl_intel_unified_shared_memory.
void* find_usm_function(std::string_view name);

// The parts of it that are like calls of SVM, with the driver's function in the place of the core's.
cl_int set_usm_argument(cl_kernel handle, cl_uint index, const void* pointer);
cl_int copy_usm(cl_command_queue queue, cl_bool blocks, void* to, const void* from, size_t size, cl_uint waits,
                const cl_event* wait_list, cl_event* event);
cl_int fill_usm(cl_command_queue queue, void* to, const void* bytes, size_t pattern_size, size_t size, cl_uint waits,
                const cl_event* wait_list, cl_event* event);

// Each of these fills in the entry points of one file.
void add_platform_calls(cl_icd_dispatch& table);
void add_object_calls(cl_icd_dispatch& table);
void add_queries(cl_icd_dispatch& table);
void add_program_calls(cl_icd_dispatch& table);
void add_launch_calls(cl_icd_dispatch& table);
void add_transfer_calls(cl_icd_dispatch& table);
void add_event_calls(cl_icd_dispatch& table);

// The application has asked for a program's binaries, and may make programs of them later.
void remember_binaries(Program& program, const unsigned char* const* binaries);

}  // namespace refcl::record
