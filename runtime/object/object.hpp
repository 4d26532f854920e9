// Objects that the application holds by handle.
//
// A handle is the address of a slot. Slots are never returned to the heap and are reused only after a long
// quarantine, so the loader can still read a stale handle's dispatch table, and the driver can tell that it is stale.
// The application's references are counted in the slot; together they are one reference of the runtime's.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/object/ref.hpp"

namespace refcl {

enum class Kind : std::uint8_t { platform, device, context, queue, memory, sampler, program, kernel, event };

// "command-queue", as the specification has it.
std::string_view name_of(Kind kind);

// The fewest later handles that are made before a freed one's address is used again.
inline constexpr std::size_t kHandleQuarantine = 131072;

struct Slot;

class Object : public RefCounted {
 public:
  ~Object() override;

  Kind kind() const noexcept { return kind_; }

  // Gives the object its handle. Must come before the object is shared, unless publish() is the first to share it.
  void reserve_handle();

  // The handle, with the application's first reference.
  void* publish();

  // The handle, for a query or a callback. From now on it is valid for as long as the object lives.
  void* hand_out() noexcept;

  // The handle, with no change to its validity.
  void* handle() const noexcept { return slot_; }

  // Tells this object from the others that have had or will have its handle.
  std::uint64_t serial() const noexcept { return serial_; }

  // The application's references. release() returns how many it held before, which may be none.
  void retain() noexcept;
  [[nodiscard]] cl_uint release() noexcept;
  bool is_held() const noexcept;
  cl_uint reference_count() const noexcept;

 protected:
  explicit Object(Kind kind) : kind_(kind) {}

 private:
  friend struct Lookup;

  const Kind kind_;
  Slot* slot_ = nullptr;
  std::uint64_t serial_ = 0;
};

struct Lookup {
  enum class Outcome { found, null, foreign, stale, wrong_kind, inherited };

  // Any address may be given: only slots are read.
  static Lookup find(const void* handle, Kind kind) noexcept;

  Outcome outcome;
  Ref<Object> object = nullptr;
};

// What the loader finds at the start of every handle. Set before the first handle is made.
void set_dispatch_table(const void* table) noexcept;

// Around fork(). The child finds its parent's handles `inherited`: their locks and threads did not come along.
void lock_handles_for_fork() noexcept;
void unlock_handles_after_fork(bool in_child) noexcept;

}  // namespace refcl
