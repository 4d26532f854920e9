#include "runtime/check/kernel/byte_states.hpp"

#include <cstring>
#include <new>

#include "compiler/abi/check.hpp"
#include "runtime/core/svm/allocations.hpp"

namespace refcl::check::kernel {
namespace {

// New storage is zeroed, and costs nothing until it is used.
static_assert(abi::check::kUnwritten == 0);

struct ByteStates {
  explicit ByteStates(std::size_t size) : bytes(Storage::allocate(size, 1)) {
    if (!bytes) throw std::bad_alloc();
  }

  const Ref<Storage> bytes;
};

struct ByteMarks : ByteStates {
  using ByteStates::ByteStates;
};

Region states_in(const Storage& storage, Region region) {
  region.start = reinterpret_cast<std::byte*>(states_of(storage)) + (region.start - storage.data());
  return region;
}

}  // namespace

std::uint8_t* states_of(const Storage& storage) {
  if (storage.is_borrowed() || (svm_flags_of(storage) & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0) return nullptr;
  return reinterpret_cast<std::uint8_t*>(storage.attachments().get<ByteStates>(storage.size()).bytes->data());
}

abi::check::Marks* marks_of(const Storage& storage) {
  return reinterpret_cast<abi::check::Marks*>(storage.attachments().get<ByteMarks>(storage.size()).bytes->data());
}

void mark_written(const Storage& storage, const Region& region) {
  if (states_of(storage) == nullptr) return;
  const Region states = states_in(storage, region);
  states.for_each_row(
      [&](std::size_t y, std::size_t z) { std::memset(states.row(y, z), abi::check::kWritten, states.extent[0]); });
}

void copy_states(const Storage* from, const Region& from_region, const Storage& to, const Region& to_region) {
  if (from == nullptr || states_of(*from) == nullptr) return mark_written(to, to_region);
  if (states_of(to) != nullptr) copy(states_in(*from, from_region), states_in(to, to_region));
}

}  // namespace refcl::check::kernel
