// cl_ext_buffer_device_address: a buffer's address as a kernel's argument. The core's calls take its property, its
// query and its execution information.
#include "icd/api/extensions/extension_function.hpp"
#include "icd/api/pointers.hpp"
#include "support/extensions.hpp"

using namespace refcl;
using namespace refcl::api;

// NOLINTNEXTLINE(readability-identifier-naming): older headers do not declare it
extern "C" cl_int clSetKernelArgDevicePointerEXT(cl_kernel handle, cl_uint index, cl_ulong address) {
  return call(__func__, [&] {
    const Ref<Kernel> kernel = resolve<Kernel>(handle);
    require_extension(kernel->context(), kBufferAddressExtension);
    set_pointer_argument(*kernel, index, {reinterpret_cast<const void*>(address), Kernel::Pointer::Into::buffer},
                         CL_INVALID_ARG_INDEX);
  });
}
REFCL_EXTENSION_FUNCTION(clSetKernelArgDevicePointerEXT);
