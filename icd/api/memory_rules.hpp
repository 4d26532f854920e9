// The specification's rules that buffers, images and SVM share.
#pragma once

#include "runtime/core/memory/memory.hpp"

namespace refcl::api {

// Refuses unknown flags, and flags that exclude each other.
void check_flag_combination(cl_mem_flags flags);

// Checks the flags of a new memory object and its host pointer. Returns the flags as CL_MEM_FLAGS reports them.
cl_mem_flags check_memory_flags(cl_mem_flags flags, const void* host_pointer);

// The same for a view of `parent`, which inherits what it does not say.
cl_mem_flags check_view_flags(cl_mem_flags flags, const Memory& parent);

// No property of an image is supported, so a list must be empty.
MemoryProperties read_memory_properties(const cl_mem_properties* properties);

// Where `host_pointer` is SVM, `size` bytes must lie in its allocation. Throws `code`.
void require_within_svm(Context& context, const void* host_pointer, std::size_t size, cl_int code);

void require_inside(const Buffer& buffer, std::size_t offset, std::size_t size);

void require_host_may_read(const Memory& memory);
void require_host_may_write(const Memory& memory);

// Returns whether the mapping is for writing.
bool check_map_flags(cl_map_flags flags);

void check_migration_flags(cl_mem_migration_flags flags);

// The pattern of a fill of `size` bytes at `position`, which is an offset or an address.
void check_fill_pattern(const void* pattern, std::size_t pattern_size, std::size_t position, std::size_t size);

void require_disjoint(const Region& from, const Region& to);

}  // namespace refcl::api
