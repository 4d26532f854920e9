// Entry points that make, keep and release contexts, queues, memory and samplers.
#include "oracle/record/recorder.hpp"

namespace refcl::record {
namespace {

// A destructor callback that the driver makes within the application's own release is made there, too.
thread_local bool is_releasing = false;

// A call that needs nothing but the driver's handles.
template <auto kSlot, class First, class... Rest>
cl_int pass(First first, Rest... rest) {
  return guard([&] {
    const auto proxy = resolve(first);
    return (driver(proxy->real).*kSlot)(proxy->real, unwrap(rest)...);
  });
}

template <class Handle>
cl_int retain(Handle handle) {
  return guard([&] {
    resolve(handle)->retain();
    return CL_SUCCESS;
  });
}

template <class Handle>
cl_int release(Handle handle) {
  const bool outer = std::exchange(is_releasing, true);
  const cl_int code = guard([&] { return resolve(handle)->release() != 0 ? CL_SUCCESS : ProxyFor<Handle>::kInvalid; });
  is_releasing = outer;
  return code;
}

template <auto kSlot, class Handle>
cl_int set_destructor_callback(Handle handle, void (*callback)(Handle, void*), void* user_data) {
  using Call = std::function<void()>;
  return guard([&] {
    const auto proxy = resolve(handle);
    if (callback == nullptr) return CL_INVALID_VALUE;
    auto call = std::make_unique<Call>([=] { callback(handle, user_data); });
    const auto relay = [](Handle, void* data) {
      const std::unique_ptr<Call> due(static_cast<Call*>(data));
      if (!std::exchange(is_releasing, false)) return Recorder::instance().call_back(*due);
      (*due)();
      is_releasing = true;
    };
    check((driver(proxy->real).*kSlot)(proxy->real, relay, call.get()));
    std::ignore = call.release();
    return CL_SUCCESS;
  });
}

// Its first argument is the context, and its last the place for the code.
template <auto kSlot, class Result, class... Rest>
Result create_in_context(cl_context handle, Rest... rest) {
  std::tuple<Rest...> arguments(rest...);
  cl_int*& code_ret = std::get<sizeof...(Rest) - 1>(arguments);
  return guard(code_ret, [&](cl_int* code) {
    code_ret = code;
    const Ref<Context> context = resolve(handle);
    Result real = std::apply(
        [&](auto... values) { return (driver(context->real).*kSlot)(context->real, unwrap(values)...); }, arguments);
    if constexpr (std::is_same_v<Result, cl_command_queue>) {
      return wrap(real, context, find<Device>(std::get<0>(arguments)));
    } else if constexpr (std::is_same_v<Result, cl_mem>) {
      return wrap(real, context, nullptr);
    } else {
      return wrap(real, context);
    }
  });
}

// A buffer with an address may be written by launches that the trace does not have in full.
cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                     size_t size, void* host, cl_int* code_ret) {
  cl_mem buffer = create_in_context<&cl_icd_dispatch::clCreateBufferWithProperties, cl_mem>(context, properties, flags,
                                                                                            size, host, code_ret);
  if (buffer != nullptr && properties != nullptr && properties[0] != 0)
    find<Memory>(buffer)->store->block.began_blank = false;
  return buffer;
}

// `make` takes the driver's context and description.
template <class Make>
cl_mem create_image(cl_context handle, const cl_image_desc* description, cl_int* code_ret, Make make) {
  return guard(code_ret, [&](cl_int* code) {
    const Ref<Context> context = resolve(handle);
    cl_image_desc real = description != nullptr ? *description : cl_image_desc{};
    const Ref<Memory> parent = real.buffer != nullptr ? resolve(real.buffer, CL_INVALID_IMAGE_DESCRIPTOR) : nullptr;
    if (parent) real.buffer = parent->real;
    return wrap(make(context->real, description != nullptr ? &real : nullptr, code), context, parent);
  });
}

struct ContextProperties {
  explicit ContextProperties(const cl_context_properties* list) {
    for (; list != nullptr && list[0] != 0; list += 2) {
      const bool is_platform = list[0] == CL_CONTEXT_PLATFORM;
      if (is_platform) platform = resolve(reinterpret_cast<cl_platform_id>(list[1]))->real;
      values.insert(values.end(), {list[0], is_platform ? reinterpret_cast<cl_context_properties>(platform) : list[1]});
    }
    if (list != nullptr) values.push_back(0);
  }
  const cl_context_properties* list() const { return values.empty() ? nullptr : values.data(); }

  std::vector<cl_context_properties> values;
  cl_platform_id platform = nullptr;
};

cl_context adopt_context(cl_context real) {
  if (real != nullptr) Recorder::instance().begin();
  return wrap(real);
}

using Notify = void (*)(const char*, const void*, size_t, void*);

cl_context create_context(const cl_context_properties* list, cl_uint count, const cl_device_id* devices, Notify notify,
                          void* user_data, cl_int* code_ret) {
  return guard(code_ret, [&](cl_int* code) {
    const ContextProperties properties(list);
    check(count != 0 && devices != nullptr ? CL_SUCCESS : CL_INVALID_VALUE);
    return adopt_context(
        driver(resolve(devices[0])->real)
            .clCreateContext(properties.list(), count, Unwrapped(count, devices), notify, user_data, code));
  });
}

cl_context create_context_from_type(const cl_context_properties* list, cl_device_type type, Notify notify,
                                    void* user_data, cl_int* code_ret) {
  return guard(code_ret, [&](cl_int* code) {
    ContextProperties properties(list);
    if (properties.platform == nullptr) {
      cl_platform_id first = nullptr;
      check(clIcdGetPlatformIDsKHR(1, &first, nullptr));
      properties.platform = unwrap(first);
    }
    return adopt_context(
        driver(properties.platform).clCreateContextFromType(properties.list(), type, notify, user_data, code));
  });
}

void* allocate_svm(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return guard(nullptr, [&](cl_int*) {
    const Ref<Context> context = resolve(handle);
    void* pointer = driver(context->real).clSVMAlloc(context->real, flags, size, alignment);
    if (pointer == nullptr) return pointer;
    const trace::Block block = {.kind = trace::Block::Kind::svm,
                                .size = size,
                                .flags = flags,
                                .began_blank = (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) == 0,
                                .address = reinterpret_cast<std::uintptr_t>(pointer)};
    context->svm.with_lock([&](auto& stores) { stores[block.address] = make_ref<Store>(block, nullptr); });
    return pointer;
  });
}

void free_svm(cl_context handle, void* pointer) {
  const Ref<Context> context = find<Context>(handle);
  if (!context) return;
  context->svm.with_lock([&](auto& stores) { stores.erase(reinterpret_cast<std::uintptr_t>(pointer)); });
  // Not while the recorder reads it.
  Recorder::instance().with_lock([&] { driver(context->real).clSVMFree(context->real, pointer); });
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define PASS(name) t.name = pass<&cl_icd_dispatch::name>
#define CREATE(name) t.name = create_in_context<&cl_icd_dispatch::name>
#define COUNT(Type) std::tie(t.clRetain##Type, t.clRelease##Type) = counting(t.clRetain##Type)
#define ON_DESTRUCTION(name) t.name = set_destructor_callback<&cl_icd_dispatch::name>
// NOLINTEND(bugprone-macro-parentheses)

void add_object_calls(cl_icd_dispatch& t) {
  const auto counting = []<class Handle>(cl_int (*)(Handle)) { return std::pair(&retain<Handle>, &release<Handle>); };
  COUNT(Context);
  COUNT(CommandQueue);
  COUNT(MemObject);
  COUNT(Sampler);
  COUNT(Program);
  COUNT(Kernel);
  COUNT(Event);
  ON_DESTRUCTION(clSetContextDestructorCallback);
  ON_DESTRUCTION(clSetMemObjectDestructorCallback);
  ON_DESTRUCTION(clSetProgramReleaseCallback);

  PASS(clRetainDevice);
  PASS(clReleaseDevice);
  t.clRetainDeviceEXT = t.clRetainDevice;
  t.clReleaseDeviceEXT = t.clReleaseDevice;
  PASS(clSetCommandQueueProperty);
  PASS(clSetDefaultDeviceCommandQueue);
  PASS(clGetSupportedImageFormats);
  PASS(clGetPipeInfo);
  PASS(clGetProgramBuildInfo);
  PASS(clGetKernelArgInfo);
  PASS(clGetKernelWorkGroupInfo);
  PASS(clGetKernelSubGroupInfo);
  PASS(clGetKernelSubGroupInfoKHR);
  PASS(clGetEventProfilingInfo);
  PASS(clGetDeviceAndHostTimer);
  PASS(clGetHostTimer);
  PASS(clUnloadPlatformCompiler);
  PASS(clFlush);

  t.clCreateContext = create_context;
  t.clCreateContextFromType = create_context_from_type;
  CREATE(clCreateCommandQueue);
  CREATE(clCreateCommandQueueWithProperties);
  CREATE(clCreateSampler);
  CREATE(clCreateSamplerWithProperties);
  CREATE(clCreateBuffer);
  t.clCreateBufferWithProperties = create_buffer_with_properties;
  CREATE(clCreateImage2D);
  CREATE(clCreateImage3D);
  CREATE(clCreatePipe);
  t.clSVMAlloc = allocate_svm;
  t.clSVMFree = free_svm;
  t.clCreateSubBuffer = [](cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* info,
                           cl_int* code_ret) {
    return guard(code_ret, [&](cl_int* code) {
      const Ref<Memory> parent = resolve(handle);
      return wrap(driver(parent->real).clCreateSubBuffer(parent->real, flags, type, info, code), parent->context,
                  parent);
    });
  };
  t.clCreateImage = [](cl_context context, cl_mem_flags flags, const cl_image_format* format,
                       const cl_image_desc* description, void* host, cl_int* code_ret) {
    return create_image(context, description, code_ret, [&](cl_context real, const cl_image_desc* its, cl_int* code) {
      return driver(real).clCreateImage(real, flags, format, its, host, code);
    });
  };
  t.clCreateImageWithProperties = [](cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                     const cl_image_format* format, const cl_image_desc* description, void* host,
                                     cl_int* code_ret) {
    return create_image(context, description, code_ret, [&](cl_context real, const cl_image_desc* its, cl_int* code) {
      return driver(real).clCreateImageWithProperties(real, properties, flags, format, its, host, code);
    });
  };
}

}  // namespace refcl::record
