// Shadow memory for races: for each byte, the few accesses of this launch that a later one could race with.
//
// A record is dropped when a later access takes over its part: one that is ordered after it, and conflicts with all
// that it conflicts with. Of unordered accesses of one kind two are kept, as far apart as can be, so that any third
// work-item is unordered with one of them. So whether a race is found does not depend on the order of the work-items.
#pragma once

#include <cstddef>
#include <functional>

#include "runtime/check/kernel/group_order.hpp"

namespace refcl::check::kernel {

struct Access {
  Record record;
  std::size_t offset;  // within the history's memory
  std::size_t size;
  const std::byte* value;  // what a plain write will store, if that is known
  Fenced space;
  bool watches_own_writes;  // a read for which RaceSink::read_back is wanted
};

class RaceSink {
 public:
  virtual void race(const Access& access, Record earlier, std::size_t offset, bool writes_same_value) = 0;
  // A read of what the same work-item has written since its last barrier.
  virtual void read_back(const Access& access, Record write, std::size_t offset) = 0;
  // The access would race, but for a release and an acquire.
  virtual void handed_over() = 0;

 protected:
  ~RaceSink() = default;
};

// Thread-safe, except for local memory, which only one thread has.
class AccessHistory {
 public:
  AccessHistory(std::byte* memory, std::size_t size) : memory_(memory), pages_(size / kPageSize + 1) {}

  // Also stores the value, if there is one, so that memory always holds what the last recorded write wrote.
  void add(const Access& access, const GroupOrder& order, RaceSink& sink);

  void clear();

  // With the offsets of the bytes that the record is of.
  void for_each_record(const std::function<void(std::size_t begin, std::size_t end, Record)>& visit);

 private:
  static constexpr std::size_t kPageSize = 1024;

  // Bytes that have always been accessed together share a cell, and cells have as many records as one has needed.
  struct Page {
    std::atomic<bool> is_locked;
    std::uint8_t cell_shift;
    std::uint8_t depth;
    std::unique_ptr<Record[]> records;

    void reshape(unsigned new_cell_shift, unsigned new_depth);
  };

  template <Operation kOperation, bool kIsLocal>
  class Update;
  template <Operation kOperation>
  void add_as(const Access& access, const GroupOrder& order, RaceSink& sink);

  std::byte* const memory_;
  SparseArray<Page, 256> pages_;
};

}  // namespace refcl::check::kernel
