// The bytes behind a buffer, an image, or an SVM or USM allocation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "runtime/object/ref.hpp"
#include "runtime/storage/device_memory.hpp"

namespace refcl {

// `alignment` is a power of two.
inline std::byte* align_up(std::byte* address, std::size_t alignment) {
  return address + (-reinterpret_cast<std::uintptr_t>(address) & (alignment - 1));
}

class Storage final : public RefCounted {
 public:
  // Zeroed bytes, or null if the host has none to give. `alignment` is a power of two.
  static Ref<Storage> allocate(std::size_t size, std::size_t alignment);

  // The application's own memory, which it keeps alive, or memory that an attachment owns.
  static Ref<Storage> borrow(void* data, std::size_t size);

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }

  bool is_borrowed() const { return !memory_; }

  bool contains(const void* start, std::size_t size) const {
    const auto offset = reinterpret_cast<std::uintptr_t>(start) - reinterpret_cast<std::uintptr_t>(data_);
    return offset <= size_ && size <= size_ - offset;
  }

  // Whether the address is in this device memory, or in the spare bytes at its ends, which belong to no other.
  bool is_near(const void* address) const;

 private:
  explicit Storage(std::size_t size) : size_(size) {}

  std::byte* data_ = nullptr;
  const std::size_t size_;
  std::optional<DeviceMemory> memory_;
};

}  // namespace refcl
