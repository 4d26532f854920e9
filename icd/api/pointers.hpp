// What the calls of SVM, USM and buffer addresses share.
#pragma once

#include <string_view>

#include "icd/api/enqueue.hpp"
#include "runtime/core/program/kernel.hpp"

namespace refcl::api {

// Throws CL_INVALID_OPERATION unless a device of the context has the extension.
void require_extension(const Context& context, std::string_view extension);

// Likewise unless the device has that kind of USM, or any of the context's if it is null.
void require_usm(const Context& context, const Device* device, SvmKind kind);

// `invalid` is the code for an argument that is no such pointer.
void set_pointer_argument(Kernel& kernel, cl_uint index, Kernel::Pointer pointer, cl_int invalid);

// The allocation that starts at the pointer. Throws CL_INVALID_VALUE unless there is one of the family.
Ref<Storage> allocation_to_free(const Context& context, const void* pointer, bool is_of_usm);

// In an allocation, or in the application's own memory.
Operand bytes_at(const Enqueue& enqueue, const void* pointer, std::size_t size);

void enqueue_copy(const Enqueue& enqueue, cl_command_type type, void* target, const void* source, std::size_t size,
                  cl_bool blocking);
void enqueue_fill(const Enqueue& enqueue, cl_command_type type, void* target, const void* pattern,
                  std::size_t pattern_size, std::size_t size);

}  // namespace refcl::api
