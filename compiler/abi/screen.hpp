// What a screened kernel and its screen agree on while it runs.
//
// The screen decides only whether a launch is free of findings, which it can do for a whole tile or loop at a time.
// At the first doubt it stops the kernel, and the exact checker (check.hpp) runs the launch again from the start.
#pragma once

#include <array>
#include <cstdint>

#include "compiler/abi/check.hpp"
#include "compiler/abi/check_tables.hpp"

namespace refcl::abi::screen {

using check::Item;
using check::ObjectId;
using check::Operation;

// What is known of an access before the kernel runs.
struct AccessKind {
  Operation operation : 4;  // one of the first four
  bool reads : 1;           // a read, or an atomic write that also reads
  bool may_be_local : 1;
  bool may_be_global : 1;
  bool unused : 1;
  check::AccessType type;
  std::uint16_t alignment;
};

// Where work-items must all arrive with one value.
struct Meeting {
  std::uint8_t fences;  // check::Fence, if they wait for each other there
  bool is_of_sub_group;
  std::uint16_t slot;  // 0 for the wait itself, or else 1 + the index of an argument that must be uniform
};

static_assert(sizeof(AccessKind) == sizeof(std::uint32_t) && sizeof(Meeting) == sizeof(std::uint32_t));

// The work-items of a tile, row after row.
struct Lanes {
  static constexpr unsigned kMost = 64;
  static constexpr unsigned kMargin = 16;  // lets a vector be loaded from around any lane

  const std::uint16_t* items() const { return &padded_items[kMargin]; }

  std::uint64_t active;  // a bit for each
  std::array<std::uint16_t, kMargin + kMost + kMargin> padded_items;
};

// That leaves room in 16 bits for an AccessType.
inline constexpr std::uint64_t kLargestGroup = 1 << 13;

// What one work-item accesses: `count` times `size` bytes, each `step` bytes after the last. The count is at least 1.
struct Extent {
  std::uint64_t size;
  std::int64_t step;
  std::uint64_t count;
};

struct TileAccess {
  Lanes lanes;
  Extent extent;
  std::uint64_t width;  // of a row
  std::int64_t stride;  // from the address of one lane to that of the next
  // Of each row's first lane, active or not. For Screen::scatter, of each lane.
  std::array<std::uint64_t, Lanes::kMost> addresses;
};

// Watches the work-groups that one thread runs. Each function may stop the kernel, and then does not return.
class Screen {
 public:
  virtual void begin_group(const refcl_group& group) noexcept = 0;
  virtual void end_group() noexcept = 0;

  virtual void stop() noexcept = 0;

  // Before accesses that are not to private memory, by one work-item or by a tile. `kind` is an AccessKind.
  virtual void access(Item, ObjectId, std::uint32_t kind, std::uint64_t address, std::uint64_t size, std::int64_t step,
                      std::uint64_t count) noexcept = 0;
  virtual void access_rows(ObjectId, std::uint32_t kind, const TileAccess*) noexcept = 0;
  virtual void scatter(ObjectId, std::uint32_t kind, const TileAccess*) noexcept = 0;

  // Before an image function. The arguments are those of check::Checker::read_pixel.
  virtual void access_pixel(Item, Operation, const refcl_image*, check::Color, std::uint32_t sampler, double x,
                            double y, double z) noexcept = 0;

  // `meeting` is a Meeting.
  virtual void arrive(Item, std::uint32_t meeting, std::uint64_t value) noexcept = 0;
  virtual void arrive_together(const Lanes*, std::uint32_t meeting, std::uint64_t value) noexcept = 0;

  virtual void check_argument(Item, check::Rule, std::uint64_t value) noexcept = 0;

 protected:
  ~Screen() = default;
};

// Generated code calls each of these as __refcl_screen_NAME, with the refcl_group before the other arguments.
#define REFCL_FOR_SCREEN_HOOKS(F) \
  F(stop) F(access) F(access_rows) F(scatter) F(access_pixel) F(arrive) F(arrive_together) F(check_argument)

}  // namespace refcl::abi::screen
