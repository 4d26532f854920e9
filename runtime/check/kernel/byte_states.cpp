#include "runtime/check/kernel/byte_states.hpp"

#include <cstring>
#include <new>
#include <utility>

#include "compiler/abi/check.hpp"
#include "runtime/core/svm/allocations.hpp"
#include "support/guarded.hpp"

namespace refcl::check::kernel {
namespace {

// New storage is zeroed, and costs nothing until it is used.
static_assert(abi::check::kUnwritten == 0);

Ref<Storage> allocate_shadow(const Storage& storage) {
  Ref<Storage> bytes = Storage::allocate(storage.size(), 1);
  if (!bytes) throw std::bad_alloc();
  return bytes;
}

struct ByteStates {
  Ref<Storage> bytes = nullptr;  // once they have been needed
  bool are_all_written = false;  // whatever `bytes` says
};

struct ByteMarks {
  explicit ByteMarks(const Storage& storage) : bytes(allocate_shadow(storage)) {}

  const Ref<Storage> bytes;
};

bool is_written_unseen(const Storage& storage) {
  const SvmDetails* svm = svm_details_of(storage);
  return svm != nullptr ? svm->is_fine_grained() : storage.is_borrowed();
}

Guarded<ByteStates>& record_of(const Storage& storage) { return storage.attachments().get<Guarded<ByteStates>>(); }

Region states_in(const Storage& storage, Region region) {
  region.start = reinterpret_cast<std::byte*>(states_of(storage)) + (region.start - storage.data());
  return region;
}

}  // namespace

std::uint8_t* states_of(const Storage& storage) {
  if (is_written_unseen(storage)) return nullptr;
  return record_of(storage).with_lock([&](ByteStates& states) {
    if (!states.bytes) states.bytes = allocate_shadow(storage);
    if (std::exchange(states.are_all_written, false))
      std::memset(states.bytes->data(), abi::check::kWritten, storage.size());
    return reinterpret_cast<std::uint8_t*>(states.bytes->data());
  });
}

std::uint8_t* states_unless_written(const Storage& storage) {
  const bool are_all_written = record_of(storage).with_lock([](ByteStates& states) { return states.are_all_written; });
  return are_all_written ? nullptr : states_of(storage);
}

abi::check::Marks* marks_of(const Storage& storage) {
  return reinterpret_cast<abi::check::Marks*>(storage.attachments().get<ByteMarks>(storage).bytes->data());
}

void mark_written(const Storage& storage, const Region& region) {
  if (region.extent[0] * region.extent[1] * region.extent[2] == storage.size()) {
    record_of(storage).with_lock([](ByteStates& states) { states.are_all_written = true; });
    return;
  }
  if (states_unless_written(storage) == nullptr) return;
  const Region states = states_in(storage, region);
  states.for_each_row(
      [&](std::size_t y, std::size_t z) { std::memset(states.row(y, z), abi::check::kWritten, states.extent[0]); });
}

void mark_written(const Storage& storage, const ByteSet& bytes) {
  std::uint8_t* const states = states_unless_written(storage);
  const std::optional<ByteSet::Summary> summary = bytes.summary();
  if (states == nullptr || !summary) return;
  if (summary->count == storage.size()) return mark_written(storage, Region::linear(storage.data(), storage.size()));
  bytes.for_each_run(
      [&](std::size_t begin, std::size_t end) { std::memset(states + begin, abi::check::kWritten, end - begin); });
}

void copy_states(const Storage* from, const Region& from_region, const Storage& to, const Region& to_region) {
  if (from == nullptr || states_unless_written(*from) == nullptr) return mark_written(to, to_region);
  if (states_of(to) != nullptr) copy(states_in(*from, from_region), states_in(to, to_region));
}

}  // namespace refcl::check::kernel
