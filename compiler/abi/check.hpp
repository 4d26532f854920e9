// What an instrumented kernel and the checker agree on while it runs. check_tables.hpp has what is known before.
#pragma once

#include <cstdint>

#include "compiler/abi/argument_rules.hpp"
#include "compiler/abi/group.h"
#include "compiler/abi/image.h"
#include "compiler/abi/marks.hpp"

namespace refcl::abi::check {

using Item = std::uint32_t;      // a local linear id
using SiteId = std::uint32_t;    // an index into Tables::sites
using ObjectId = std::uint32_t;  // one of the two below, else an argument, a variable, or one that `find` has added

inline constexpr ObjectId kNowhere = 0;    // has no bytes
inline constexpr ObjectId kUntracked = 1;  // has all of them, and nothing is checked
inline constexpr ObjectId kFirstArgument = 2;

// Shadow memory has a bit for each bit, which is set once that has been written. A value in a register has the
// inverse, so that zero is good.
enum ByteState : std::uint8_t { kUnwritten = 0x00, kWritten = 0xff };

// Why a value would be a finding if it mattered. Where values combine, the greatest cause stays.
using Cause = std::uint16_t;

// These five tell how a value came by its unset bits, and mean nothing if it has none. To mask is to use an operation
// that may be filling a word piece by piece.
inline constexpr Cause kCopied = 0;  // from global memory, where copying them is no fault
inline constexpr Cause kCopiedAndMasked = 0x0100;
inline constexpr Cause kUnassigned = 0x0101;  // from private or local memory, whose shadow a memset can so prepare
inline constexpr Cause kUnassignedAndMasked = 0x0102;
inline constexpr Cause kDerived = 0x0103;  // by a computation

// The others name an entry of Tables::hazards. They count down, so that the first in the program prevails.
inline constexpr Cause kLeastHazard = 0x0104;
inline constexpr Cause kGreatestHazard = 0xffff;

// What a pointer came from.
struct Object {
  std::uint64_t base = 0;
  std::uint64_t size = 0;  // 0 while a private variable is out of scope
  // Shadow memory, with an element for each byte. Each may be null, and global memory has no causes.
  std::uint8_t* states = nullptr;
  Cause* causes = nullptr;
  Marks* marks = nullptr;
  void* origins = nullptr;  // of a private variable: for each 8 bytes, the pointer last stored there and its Object
  std::uint64_t id = kNowhere;
  std::uint64_t is_private = 0;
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

// The type of an image function's colour: the f, h, i or ui of its name.
enum class Color : std::uint32_t { single, half, signed_integer, unsigned_integer };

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
  // A value decides a branch or an address, and has unset bits or a hazard for its cause.
  virtual void used(Item, SiteId, std::uint32_t has_unset_bits, std::uint32_t cause) noexcept = 0;
  // A value that has a cause is about to be stored, and the object's shadow already has its states.
  virtual void stored(Item, SiteId, ObjectId, std::uint64_t offset, std::uint64_t size, std::uint32_t components,
                      const std::uint8_t* states, const Cause* causes) noexcept = 0;

  // Before an access that is in bounds, and not to private memory. They return the marks that it adds to the value.
  // `value` is what will be written; null if the write is atomic.
  virtual std::uint32_t read(Item, SiteId, ObjectId, std::uint64_t offset, std::uint64_t size) noexcept = 0;
  virtual std::uint32_t write(Item, SiteId, ObjectId, std::uint64_t offset, std::uint64_t size,
                              const void* value) noexcept = 0;
  // Copies the shadow of a block that goes to that offset, and adds marks. Any of the pointers may be null.
  virtual void copy_shadow(Item, SiteId, ObjectId, std::uint64_t offset, std::uint64_t size, std::uint8_t* to_states,
                           Cause* to_causes, Marks* to_marks, const std::uint8_t* states, const Cause* causes,
                           const Marks* marks, std::uint32_t more_marks) noexcept = 0;

  // Adds marks to an atomic object, and returns all that it has. Updates with the same `operation` commute, unless
  // that is 0.
  virtual std::uint32_t update_marks(ObjectId, std::uint64_t offset, std::uint64_t size, std::uint32_t operation,
                                     std::uint32_t marks) noexcept = 0;
  // A value with these marks decides whether or where the object is written. kNowhere stands for all that are shared.
  virtual void steer(ObjectId, Marks* shadow, std::uint64_t size, std::uint32_t marks) noexcept = 0;
  // Adds a cause, and marks above its 16 bits, to those that the group has brought to a reduction. Returns them all.
  virtual std::uint32_t pool(SiteId, std::uint32_t cause_and_marks) noexcept = 0;

  // Coordinates are as the program gave them. A colour has a byte of unset bits for each component, and 16 bits of
  // cause. A read returns the former, with the marks above them.
  virtual std::uint64_t read_pixel(Item, SiteId, const refcl_image*, Color, std::uint32_t sampler, double x, double y,
                                   double z) noexcept = 0;
  // The built-in writes to the image that the first returns, and the second moves that pixel to its place.
  virtual const refcl_image* stage_pixel(const refcl_image*, std::int32_t x) noexcept = 0;
  virtual void write_pixel(Item, SiteId, const refcl_image*, Color, std::uint32_t unset, std::uint64_t causes,
                           std::uint32_t marks, double x, double y, double z) noexcept = 0;

  // Before a call of a built-in. `position` is as for `arrive`.
  virtual void check_argument(Item, SiteId, Rule, std::uint64_t value) noexcept = 0;
  virtual void check_uniform(Item, SiteId, std::uint64_t position, std::uint32_t argument,
                             std::uint64_t value) noexcept = 0;

  // Around a barrier, a collective function or a wait. `position` is a hash of the calls and iterations that led there.
  virtual void arrive(Item, SiteId, std::uint32_t fences, std::uint64_t position) noexcept = 0;
  virtual void leave(Item, SiteId) noexcept = 0;

  // Around a step of lock step, where a sub-group's work-items wait only so that their accesses keep their order.
  virtual void arrive_at_step(Item, std::uint32_t position) noexcept = 0;
  virtual void leave_step(Item) noexcept = 0;

  // Before an asynchronous copy, for which it returns the event, and before a wait arrives.
  virtual std::uint64_t start_copy(Item, SiteId, std::uint64_t event) noexcept = 0;
  virtual void wait_for_copies(std::int32_t count, const std::uint64_t* events) noexcept = 0;

  // Before an atomic write and after an atomic read; and at a fence.
  virtual void release(Item, std::uint64_t address, Reach) noexcept = 0;
  virtual void acquire(Item, std::uint64_t address, Reach) noexcept = 0;
  virtual void fence(Item, std::uint32_t fences, Reach releases, Reach acquires) noexcept = 0;
  // Before an atomic operation that may be atomic only within the work-group.
  virtual void limit_atomic(Reach) noexcept = 0;

 protected:
  ~Checker() = default;
};

// Generated code calls each of these as __refcl_check_NAME, with the refcl_group before the other arguments.
// clang-format off
#define REFCL_FOR_CHECK_HOOKS(F) \
  F(find) F(out_of_bounds) F(bad_subscript) F(misaligned) F(used) F(stored) F(read) F(write) F(copy_shadow) \
  F(update_marks) F(steer) F(pool) F(read_pixel) F(stage_pixel) F(write_pixel) F(check_argument) \
  F(check_uniform) F(arrive) F(leave) F(start_copy) F(wait_for_copies) F(release) F(acquire) F(fence) F(limit_atomic) \
  F(arrive_at_step) F(leave_step)
// clang-format on

}  // namespace refcl::abi::check
