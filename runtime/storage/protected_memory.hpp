// Device memory that the host cannot reach, as on a discrete GPU.
//
// Kernels run in the application's process, so the pages are inaccessible except while some command runs. They all lie
// in one range, which a single system call opens however many blocks there are.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "runtime/storage/region.hpp"

namespace refcl {

// Zeroed bytes, at the start of a page.
class ProtectedMemory {
 public:
  // Opens all such memory, to all threads, for as long as it lasts. Throws std::bad_alloc.
  class Access {
   public:
    Access();
    ~Access();
    Access(const Access&) = delete;
    Access& operator=(const Access&) = delete;
  };

  // `alignment` is a power of two.
  explicit ProtectedMemory(std::size_t size, std::size_t alignment = 1);
  ProtectedMemory(ProtectedMemory&& other) noexcept : start_(std::exchange(other.start_, nullptr)) {}
  ~ProtectedMemory();
  ProtectedMemory(const ProtectedMemory&) = delete;
  ProtectedMemory& operator=(const ProtectedMemory&) = delete;

  // Null if the host had none to give.
  std::byte* start() const { return start_; }

  // Whether the address is in the range, in a block or not. Takes no lock.
  static bool is_in_range(const void* address) noexcept;

  static std::optional<Region> block_at(const void* address);

 private:
  std::byte* start_;
};

}  // namespace refcl
