#include "icd/api/memory_rules.hpp"

#include <bit>

#include "icd/api/call.hpp"
#include "icd/api/properties.hpp"
#include "runtime/core/commands/transfer.hpp"

namespace refcl::api {
namespace {

void check_access_flags(cl_mem_flags flags) {
  require_known_bits(flags, kKernelAccessFlags | kHostAccessFlags | kHostPointerFlags, "flags");
  require(std::popcount(flags & kKernelAccessFlags) <= 1, CL_INVALID_VALUE,
          "CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY and CL_MEM_READ_ONLY exclude each other");
  require(std::popcount(flags & kHostAccessFlags) <= 1, CL_INVALID_VALUE,
          "CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY and CL_MEM_HOST_NO_ACCESS exclude each other");
}

}  // namespace

void check_flag_combination(cl_mem_flags flags) {
  check_access_flags(flags);
  require((flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & kHostPointerFlags) == CL_MEM_USE_HOST_PTR, CL_INVALID_VALUE,
          "CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR");
}

cl_mem_flags check_memory_flags(cl_mem_flags flags, const void* host_pointer) {
  check_flag_combination(flags);
  if ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0) {
    require_pointer(host_pointer, "host_ptr", CL_INVALID_HOST_PTR);
  } else {
    require(host_pointer == nullptr, CL_INVALID_HOST_PTR,
            "host_ptr is given without CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR");
  }
  return flags == 0 ? CL_MEM_READ_WRITE : flags;
}

cl_mem_flags check_view_flags(cl_mem_flags flags, const Memory& parent) {
  check_access_flags(flags);
  require((flags & kHostPointerFlags) == 0, CL_INVALID_VALUE, "the host pointer flags come from the parent alone");
  const cl_mem_flags kernel = flags & kKernelAccessFlags;
  const cl_mem_flags parent_kernel = parent.flags() & kKernelAccessFlags;
  require(kernel == 0 || kernel == parent_kernel || (parent_kernel & ~CL_MEM_READ_WRITE) == 0, CL_INVALID_VALUE,
          "the flags give kernels an access that the parent denies");
  const cl_mem_flags host = flags & kHostAccessFlags;
  const cl_mem_flags parent_host = parent.flags() & kHostAccessFlags;
  require(host == 0 || host == parent_host || parent_host == 0 || host == CL_MEM_HOST_NO_ACCESS, CL_INVALID_VALUE,
          "the flags give the host an access that the parent denies");
  return (kernel != 0 ? kernel : parent_kernel) | (host != 0 ? host : parent_host) |
         (parent.flags() & kHostPointerFlags);
}

MemoryProperties read_memory_properties(const cl_mem_properties* properties) {
  return read_properties(properties, CL_INVALID_PROPERTY, [](cl_mem_properties, cl_mem_properties) { return false; });
}

void require_within_svm(Context& context, const void* host_pointer, std::size_t size, cl_int code) {
  const Ref<Storage> svm = context.svm().find(host_pointer);
  if (svm && !svm->contains(host_pointer, size))
    fail(code, "{} bytes at {} reach beyond their {} of {} bytes", size, host_pointer,
         name_of(svm_details_of(*svm)->kind), svm->size());
}

void require_inside(const Buffer& buffer, std::size_t offset, std::size_t size) {
  require(offset <= buffer.size() && size <= buffer.size() - offset, CL_INVALID_VALUE,
          "{} bytes at offset {} reach beyond the buffer's {}", size, offset, buffer.size());
}

void require_host_may_read(const Memory& memory) {
  require((memory.flags() & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION,
          "the memory object's flags do not let the host read it");
}

void require_host_may_write(const Memory& memory) {
  require((memory.flags() & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION,
          "the memory object's flags do not let the host write it");
}

bool check_map_flags(cl_map_flags flags) {
  require_known_bits(flags, CL_MAP_READ | CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION, "map_flags");
  require((flags & CL_MAP_WRITE_INVALIDATE_REGION) == 0 || flags == CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE,
          "CL_MAP_WRITE_INVALIDATE_REGION excludes CL_MAP_READ and CL_MAP_WRITE");
  return (flags & ~CL_MAP_READ) != 0;
}

void check_migration_flags(cl_mem_migration_flags flags) {
  require_known_bits(flags, CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, "flags");
}

void check_fill_pattern(const void* pattern, std::size_t pattern_size, std::size_t position, std::size_t size) {
  require_pointer(pattern, "pattern");
  require(std::has_single_bit(pattern_size) && pattern_size <= FillCommand::kMaxPatternSize, CL_INVALID_VALUE,
          "pattern_size is {}, which is no power of two from 1 to {}", pattern_size, FillCommand::kMaxPatternSize);
  require(position % pattern_size == 0 && size % pattern_size == 0, CL_INVALID_VALUE,
          "the fill's start and size must be multiples of the pattern's {} bytes", pattern_size);
}

void require_disjoint(const Region& from, const Region& to) {
  require(!overlap(from, to), CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
}

}  // namespace refcl::api
