// Finds `command-race` and `mapped-access`: two uses of the same bytes that conflict and that nothing orders.
//
// Each storage has a history of who last touched which bytes. A command that finishes is held against it and then
// joins it. Whichever of two unordered commands finishes second finds the other, so timing does not matter.
#pragma once

#include <list>
#include <memory>

#include "runtime/check/footprint/footprint.hpp"
#include "runtime/check/host/happens_before.hpp"
#include "runtime/check/report/reporter.hpp"
#include "runtime/core/commands/effect.hpp"

namespace refcl::check {

// The bytes of a region, as offsets from `base`.
ByteSet bytes_of(const Region& region, const std::byte* base);

class CommandRaces {
 public:
  CommandRaces(const HappensBefore& order, Reporter& reporter) : order_(order), reporter_(reporter) {}

  // A null storage stands for the application's own memory, whose offsets are addresses. Takes the sets.
  void finished(const StepRef& step, Footprint& footprint);

  // For a map or an unmap.
  static void mapping_enqueued(const StepRef& step, const Effect& effect);
  void mapping_finished(const StepRef& step, const Effect& effect, bool has_run);

 private:
  // A mapping's time between the two calls.
  struct MappedSpan {
    StepRef map;
    Time unmap_enqueued = kNever;
    bool is_over = false;
  };

  struct Access {
    StepRef step;
    std::string argument;
    ByteSet read;
    ByteSet written;
    ByteSet atomic;
    ByteSet released = {};
    std::shared_ptr<MappedSpan> span = nullptr;  // if it is a mapping's; the step is then the map, later the unmap
    std::uint64_t object = 0;  // the serial numbers of the memory object and of its parent; 0 for none
    std::uint64_t parent = 0;
    bool is_pending = false;  // it follows all older entries, and has yet to take its bytes from them

    std::size_t cost() const { return read.cost() + written.cost() + atomic.cost() + released.cost(); }
    bool is_empty() const { return read.empty() && written.empty() && atomic.empty(); }
    void yield_to(const Access& later);
    bool is_open_mapping() const { return span && !span->is_over; }
  };

  using History = std::list<Access>;  // oldest first

  static const std::shared_ptr<MappedSpan>& span_of(const Mapping& mapping);
  static ByteSet conflict(const Access& a, const Access& b);
  static bool uses_mapped_object(const Access& launch, const Access& mapping);
  void add(Access access, const Storage* storage, const Memory* memory);
  void report(const Access& a, const Access& b, const ByteSet& bytes, HappensBefore::Order order,
              const std::string& object);
  void report_mapped_object(const Access& launch, const Access& mapping, const std::string& object);
  static void add_pending(History& history, Access access, std::size_t budget);
  static void settle(History& history);
  static void limit(History& history, std::size_t budget);

  const HappensBefore& order_;
  Reporter& reporter_;
  History host_history_;
};

}  // namespace refcl::check
