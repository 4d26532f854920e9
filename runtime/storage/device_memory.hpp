// The memory that kernels read and write. It lies terabytes from the heap, the stacks and the libraries, and holds no
// record of the allocator's, so that a kernel's stray write can damage other such memory but not the driver.
#pragma once

#include <cstddef>
#include <list>

namespace refcl {

// Zeroed bytes.
class DeviceMemory {
 public:
  // From this size on, a block has pages of its own, which cost nothing until they are used.
  static constexpr std::size_t kSmallestMapping = std::size_t{2} << 20;

  // Kernels that stray a little pass on GPUs, whose allocations are coarse. So such a block has this many spare bytes
  // at each end, which keep them off unmapped pages.
  static constexpr std::size_t kMargin = std::size_t{256} << 10;

  explicit DeviceMemory(std::size_t size);
  ~DeviceMemory();
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;

  // Null if the host had none to give.
  std::byte* start() const { return start_; }

  // Whether the address is among those of such memory, in use or not, or of ProtectedMemory. If so, it is not the
  // application's own.
  static bool is_in_range(const void* address) noexcept;

 private:
  struct Slab;
  class Pool;

  const std::size_t size_;
  std::byte* start_ = nullptr;
  std::list<Slab>::iterator slab_;  // of a small block
};

}  // namespace refcl
