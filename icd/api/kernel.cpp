// Entry points that create kernels and set their arguments.
#include "runtime/core/program/kernel.hpp"

#include <CL/cl_ext.h>

#include "icd/api/pointers.hpp"
#include "runtime/core/image/image.hpp"
#include "runtime/core/image/sampler.hpp"
#include "support/extensions.hpp"

using namespace refcl;
using namespace refcl::api;
using ArgumentKind = compiler::Argument::Kind;

namespace {

void require_size(const Kernel& kernel, cl_uint index, size_t given, size_t expected) {
  const compiler::Argument& argument = kernel.argument(index);
  require(given == expected, CL_INVALID_ARG_SIZE, "argument {} '{} {}' of kernel '{}' takes {} bytes, not {}", index,
          argument.type_name, argument.name, kernel.info().name, expected, given);
}

// The application's value may lie anywhere in a packed record.
template <class Handle>
Handle handle_argument(const Kernel& kernel, cl_uint index, size_t size, const void* value) {
  require_size(kernel, index, size, sizeof(Handle));
  Handle handle = nullptr;
  if (value != nullptr) std::memcpy(&handle, value, sizeof handle);
  return handle;
}

void bind_null(Kernel& kernel, cl_uint index) {
  const void* null = nullptr;
  kernel.bind_value(index, &null);
}

void set_argument(Kernel& kernel, cl_uint index, size_t size, const void* value) {
  const compiler::Argument& argument = kernel.argument(index);
  const auto bind = [&](const Ref<Memory>& memory) {
    kernel.bind(index, Kernel::MemoryHandle{memory->handle(), memory->serial()});
  };
  switch (argument.kind) {
    case ArgumentKind::value:
      require_size(kernel, index, size, argument.size);
      require_pointer(value, "arg_value", CL_INVALID_ARG_VALUE);
      return kernel.bind_value(index, value);
    case ArgumentKind::local_pointer:
      require(value == nullptr, CL_INVALID_ARG_VALUE, "argument {} '{}' is local, so arg_value must be null", index,
              argument.name);
      require(size != 0 || Platform::instance().version() >= 310, CL_INVALID_ARG_SIZE,
              "argument {} '{}' is local, so before OpenCL 3.1 arg_size must not be 0", index, argument.name);
      return kernel.bind(index, Kernel::LocalBytes{size});
    case ArgumentKind::global_pointer:
    case ArgumentKind::constant_pointer: {
      cl_mem handle = handle_argument<cl_mem>(kernel, index, size, value);
      return handle != nullptr ? bind(resolve_in<Buffer>(kernel.context(), handle)) : bind_null(kernel, index);
    }
    case ArgumentKind::image: {
      const Ref<Image> image = resolve_in<Image>(kernel.context(), handle_argument<cl_mem>(kernel, index, size, value));
      image->require_suits(argument);
      return bind(image);
    }
    case ArgumentKind::sampler: {
      cl_sampler handle = handle_argument<cl_sampler>(kernel, index, size, value);
      const std::uint64_t bits = resolve_in<Sampler>(kernel.context(), handle)->modes().bits();
      return kernel.bind_value(index, &bits);
    }
  }
}

void require_svm(const Context& context) {
  require(context.svm_capabilities() != 0, CL_INVALID_OPERATION, "no device of the context has SVM");
}

std::vector<const void*> pointers_in(size_t size, const void* value) {
  require(size % sizeof(void*) == 0, CL_INVALID_VALUE, "{} bytes are no whole number of pointers", size);
  if (size != 0) require_pointer(value, "param_value");
  const std::span pointers(static_cast<const void* const*>(value), size / sizeof(void*));
  return {pointers.begin(), pointers.end()};
}

bool truth_in(size_t size, const void* value) {
  require(size == sizeof(cl_bool), CL_INVALID_VALUE, "{} bytes are no cl_bool", size);
  require_pointer(value, "param_value");
  return *static_cast<const cl_bool*>(value) != CL_FALSE;
}

void set_execution_info(Kernel& kernel, cl_kernel_exec_info name, size_t size, const void* value) {
  const Context& context = kernel.context();
  Kernel::IndirectAccess& access = kernel.indirect_access();
  const auto allow_usm = [&](SvmKind kind) {
    require_usm(context, nullptr, kind);
    access.all_of.set(kind, truth_in(size, value));
  };
  switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS: require_svm(context); return void(access.svm = pointers_in(size, value));
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
      require_svm(context);
      require(!truth_in(size, value) || (context.svm_capabilities() & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0,
              CL_INVALID_OPERATION, "no device of the context has system SVM");
      return access.all_of.set(SvmKind::system, truth_in(size, value));
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
      require_extension(context, kUsmExtension);
      return void(access.usm = pointers_in(size, value));
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL: return allow_usm(SvmKind::host_usm);
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL: return allow_usm(SvmKind::device_usm);
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL: return allow_usm(SvmKind::shared_usm);
    case kKernelExecInfoDevicePointers:
      require_extension(context, kBufferAddressExtension);
      return void(access.buffers = pointers_in(size, value));
    default: require_svm(context); fail(CL_INVALID_VALUE, "{:#x} is no execution information", name);
  }
}

}  // namespace

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] {
    const Program::Attachment attachment(resolve<Program>(program));
    require_pointer(name, "kernel_name");
    return publish(make_ref<Kernel>(attachment, name));
  });
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel* handles, cl_uint* count_ret) {
  return call(__func__, [&] {
    const Program::Attachment attachment(resolve<Program>(program));
    const size_t count = attachment.kernels().size();
    if (handles != nullptr) {
      require(capacity >= count, CL_INVALID_VALUE, "the program has {} kernels, but num_kernels is {}", count,
              capacity);
      std::vector<Ref<Kernel>> kernels;
      for (const compiler::Kernel& kernel : attachment.kernels()) {
        kernels.emplace_back(make_ref<Kernel>(attachment, kernel.name))->reserve_handle();
      }
      std::ranges::transform(kernels, handles, publish<Kernel>);
    }
    if (count_ret != nullptr) *count_ret = static_cast<cl_uint>(count);
  });
}

cl_kernel clCloneKernel(cl_kernel handle, cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] { return publish(resolve<Kernel>(handle)->clone()); });
}

cl_int clRetainKernel(cl_kernel handle) { return retain(__func__, handle, Kind::kernel); }
cl_int clReleaseKernel(cl_kernel handle) { return release(__func__, handle, Kind::kernel); }

cl_int clSetKernelArg(cl_kernel handle, cl_uint index, size_t size, const void* value) {
  return call(__func__, [&] { set_argument(*resolve<Kernel>(handle), index, size, value); });
}

cl_int clSetKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void* pointer) {
  return call(__func__, [&] {
    const Ref<Kernel> kernel = resolve<Kernel>(handle);
    require_svm(kernel->context());
    set_pointer_argument(*kernel, index, {pointer, Kernel::Pointer::Into::svm}, CL_INVALID_ARG_VALUE);
  });
}

cl_int clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void* value) {
  return call(__func__, [&] { set_execution_info(*resolve<Kernel>(handle), name, size, value); });
}
