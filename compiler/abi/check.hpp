// What an instrumented kernel and the checker agree on while it runs. check_tables.hpp has what is known before.
#pragma once

#include <cstdint>

#include "compiler/abi/group.h"
#include "compiler/abi/image.h"

namespace refcl::abi::check {

using Item = std::uint32_t;      // a local linear id
using SiteId = std::uint32_t;    // an index into Tables::sites
using ObjectId = std::uint32_t;  // one of the two below, else an argument, a variable, or one that `find` has added

inline constexpr ObjectId kNowhere = 0;    // has no bytes
inline constexpr ObjectId kUntracked = 1;  // has all of them, and nothing is checked
inline constexpr ObjectId kFirstArgument = 2;

// Shadow memory has one of these for each byte. A value in a register has them XOR kWritten, so that zero is good.
enum ByteState : std::uint8_t {
  kUnwritten = 0x00,  // or only copied from such a byte
  kWritten = 0x01,
  kDerived = 0xfe,  // computed with a byte that was not written
};

// What a pointer came from.
struct Object {
  std::uint64_t base = 0;
  std::uint64_t size = 0;
  std::uint8_t* states = nullptr;  // only a private variable has these two
  void* origins = nullptr;         // for each 8 bytes, the pointer last stored there and its Object
  std::uint64_t id = kNowhere;
};

// CLK_..._MEM_FENCE.
enum Fence : std::uint32_t { kLocalFence = 1, kGlobalFence = 2, kImageFence = 4 };

// How far an atomic operation or a fence orders other accesses.
enum class Reach : std::uint32_t {
  none,
  group,
  launch,
  legacy,  // OpenCL C 1.x has no memory model, and its programs count on barriers and on the atomic's result
};

// Beside refcl_sampler_bits.
inline constexpr std::uint32_t kIntegerCoordinates = 0x100;
inline constexpr std::uint32_t kNoSampler = 0x200;

// Watches the work-groups of one GroupRange. Offsets are from the start of the object.
class Checker {
 public:
  // Around each group. The first returns the objects that are not private, by id.
  virtual const Object* begin_group(const refcl_group& group) noexcept = 0;
  virtual void end_group() noexcept = 0;

  // The object of a pointer whose origin was lost in memory or in an integer.
  virtual const Object* find(std::uint64_t address) noexcept = 0;

  // Faults that the kernel has found by itself.
  virtual void out_of_bounds(Item, SiteId, ObjectId, std::uint64_t offset, std::uint64_t size) noexcept = 0;
  virtual void bad_subscript(Item, SiteId, ObjectId, std::uint64_t index, std::uint64_t extent) noexcept = 0;
  virtual void misaligned(Item, SiteId, ObjectId, std::uint64_t offset, std::uint64_t alignment) noexcept = 0;
  virtual void used_unwritten(Item, SiteId) noexcept = 0;
  // Returns whether that is a finding, which it is in global memory.
  virtual bool stored_derived(Item, SiteId, ObjectId, std::uint64_t offset) noexcept = 0;

  // Before an access that is in bounds. They return the bytes' states, or null if the checker keeps none.
  // `value` is what will be written; null if the write is atomic.
  virtual std::uint8_t* read(Item, SiteId, ObjectId, std::uint64_t offset, std::uint64_t size) noexcept = 0;
  virtual std::uint8_t* write(Item, SiteId, ObjectId, std::uint64_t offset, std::uint64_t size,
                              const void* value) noexcept = 0;
  // For a block copy to that offset. Either pointer may be null.
  virtual void copy_states(Item, SiteId, ObjectId, std::uint64_t offset, std::uint8_t* to, const std::uint8_t* from,
                           std::uint64_t size) noexcept = 0;

  // Coordinates are as the program gave them. A colour's states are a byte for each component, as in a register.
  virtual std::uint32_t read_pixel(Item, SiteId, const refcl_image*, std::uint32_t sampler, double x, double y,
                                   double z) noexcept = 0;
  // The built-in writes to the image that the first returns, and the second moves that pixel to its place.
  virtual const refcl_image* stage_pixel(const refcl_image*, std::int32_t x) noexcept = 0;
  virtual void write_pixel(Item, SiteId, const refcl_image*, std::uint32_t states, double x, double y,
                           double z) noexcept = 0;

  // Around a barrier, a collective function or a wait. `position` is a hash of the calls and iterations that led there.
  virtual void arrive(Item, SiteId, std::uint32_t fences, std::uint64_t position) noexcept = 0;
  virtual void leave(Item, SiteId) noexcept = 0;

  // Before an asynchronous copy, for which it returns the event, and before a wait arrives.
  virtual std::uint64_t start_copy(Item, SiteId, std::uint64_t event) noexcept = 0;
  virtual void wait_for_copies(std::int32_t count, const std::uint64_t* events) noexcept = 0;

  // Before an atomic write and after an atomic read; and at a fence.
  virtual void release(Item, std::uint64_t address, Reach) noexcept = 0;
  virtual void acquire(Item, std::uint64_t address, Reach) noexcept = 0;
  virtual void fence(Item, std::uint32_t fences, Reach releases, Reach acquires) noexcept = 0;

 protected:
  ~Checker() = default;
};

// Generated code calls each of these as __refcl_check_NAME, with the refcl_group before the other arguments.
// clang-format off
#define REFCL_FOR_CHECK_HOOKS(F) \
  F(find) F(out_of_bounds) F(bad_subscript) F(misaligned) F(used_unwritten) F(stored_derived) F(read) F(write) \
  F(copy_states) F(read_pixel) F(stage_pixel) F(write_pixel) F(arrive) F(leave) F(start_copy) F(wait_for_copies) \
  F(release) F(acquire) F(fence)
// clang-format on

}  // namespace refcl::abi::check
