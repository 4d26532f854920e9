#include "runtime/check/screen/object_screen.hpp"

#include "runtime/check/screen/marker.hpp"

namespace refcl::check::screen {

using Kind = ScreenedObject::Kind;

ObjectScreen::ObjectScreen(const ScreenedObject& object, GroupState& group)
    : object_(object), group_(group), last_barrier_(group.last_barrier[std::countr_zero(std::uint32_t{object.fence})]) {
  if (object.kind == Kind::local) local_lines_.resize((object.size >> object.cell_shift) / kLineSize + 1);
  if (object.storage == nullptr) return;
  for (CellSet& cells : touched_) cells = CellSet(object.storage->size() >> object.cell_shift);
}

void ObjectScreen::place(const ScreenedObject& object, const refcl_group& group) {
  if (object.kind != Kind::local) return;
  object_.origin = object_.address =
      object.address + (object.is_variable ? group.local_variables : group.local_arguments);
}

// Nearly all the time of a screened kernel goes here, so each case has a function of its own with all inlined.
template <Kind kKind, bool kIsOneCell, class Action>
[[gnu::noinline, gnu::flatten]] bool ObjectScreen::run(AccessKind kind, const Extent& extent, Action action) {
  Marker<kKind, kIsOneCell> marker(*this, kind, extent);
  return action(marker);
}

template <Kind kKind, class Action>
[[gnu::always_inline]] inline bool ObjectScreen::run_for_extent(AccessKind kind, const Extent& extent, Action action) {
  if (extent.size == 1U << object_.cell_shift && extent.count == 1) return run<kKind, true>(kind, extent, action);
  return extent.size == 0 || run<kKind, false>(kind, extent, action);
}

template <class Action>
bool ObjectScreen::with_marker(AccessKind kind, const Extent& extent, Action action) {
  if (object_.kind == Kind::unwritten) return run_for_extent<Kind::unwritten>(kind, extent, action);
  if (object_.kind == Kind::local) return run_for_extent<Kind::local>(kind, extent, action);
  if (object_.kind == Kind::constant) return run_for_extent<Kind::constant>(kind, extent, action);
  return group_.global_lines.claim_now_and_then() && run_for_extent<Kind::written>(kind, extent, action);
}

bool ObjectScreen::access(abi::screen::Item item, AccessKind kind, std::uint64_t address, const Extent& extent) {
  return with_marker(kind, extent, [=](auto& marker) { return marker.lane(address, item); });
}

// A row that repeats the one before it needs no turn of its own.
bool ObjectScreen::access_rows(AccessKind kind, const TileAccess& tile) {
  return with_marker(kind, tile.extent, [&](auto& marker) {
    const std::uint64_t* address = tile.addresses.data();
    const std::uint16_t* items = tile.lanes.items();
    const std::uint64_t in_row = low_bits(tile.width);
    for (std::uint64_t left = tile.lanes.active; left != 0; ++address, items += tile.width) {
      const std::uint64_t lanes = left & in_row;
      left = left >> 1 >> (tile.width - 1);
      if (lanes == 0) continue;
      bool is_repeated = false;
      for (; (left & in_row) == lanes && address[1] == address[0]; ++address, items += tile.width) {
        left >>= tile.width;
        is_repeated = true;
      }
      if (!marker.row(*address, tile.stride, lanes, is_repeated ? nullptr : items)) return false;
    }
    return true;
  });
}

bool ObjectScreen::scatter(AccessKind kind, const TileAccess& tile) {
  return with_marker(kind, tile.extent, [&](auto& marker) {
    return marker.each_lane(tile.lanes.active, tile.lanes.items(), [&](unsigned lane) { return tile.addresses[lane]; });
  });
}

}  // namespace refcl::check::screen
