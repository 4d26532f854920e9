// Screens the accesses that one thread makes to one object. Each function returns false if they may give a finding.
#pragma once

#include "compiler/abi/screen.hpp"
#include "runtime/check/screen/cell_set.hpp"
#include "runtime/check/screen/known_rows.hpp"
#include "runtime/check/screen/line_table.hpp"
#include "runtime/check/screen/screened_objects.hpp"

namespace refcl::check::screen {

using abi::screen::AccessKind;
using abi::screen::Extent;
using abi::screen::TileAccess;

// What the objects of one thread have in common.
struct GroupState {
  // A thread's clock advances with each barrier and each group.
  std::uint64_t start = 0;
  std::array<std::uint64_t, 3> last_barrier = {};  // with each abi::check::Fence, by the number of its bit
  LineTable global_lines;
  bool finds_unwritten = true;
};

// Any function may throw std::bad_alloc.
class ObjectScreen {
 public:
  ObjectScreen(const ScreenedObject& object, GroupState& group);

  // Gives an object in local memory its address. `object` is the constructor's.
  void place(const ScreenedObject& object, const refcl_group& group);

  bool access(abi::screen::Item item, AccessKind kind, std::uint64_t address, const Extent& extent);
  bool access_rows(AccessKind kind, const TileAccess& tile);
  bool scatter(AccessKind kind, const TileAccess& tile);

  const ScreenedObject& object() const { return object_; }

  // Of global memory. All that has been written is among them, even after a doubt.
  CellSet& touched(abi::check::Operation operation) { return touched_[static_cast<unsigned>(operation)]; }

 private:
  template <ScreenedObject::Kind kKind, bool kIsOneCell>
  class Marker;

  // Calls the action with the marker that suits the object and the extent.
  template <class Action>
  bool with_marker(AccessKind kind, const Extent& extent, Action action);
  template <ScreenedObject::Kind kKind, class Action>
  bool run_for_extent(AccessKind kind, const Extent& extent, Action action);
  template <ScreenedObject::Kind kKind, bool kIsOneCell, class Action>
  bool run(AccessKind kind, const Extent& extent, Action action);

  ScreenedObject object_;
  GroupState& group_;
  const std::uint64_t& last_barrier_;
  std::array<CellSet, 4> touched_;
  std::vector<Line> local_lines_;
  KnownRows known_rows_;
  Backup::Room room_for_backup_;
};

}  // namespace refcl::check::screen
