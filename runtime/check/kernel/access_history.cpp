#include "runtime/check/kernel/access_history.hpp"

#include <cstring>
#include <thread>
#include <utility>

namespace refcl::check::kernel {
namespace {

constexpr unsigned kLargestCellShift = 6;
constexpr unsigned kGreatestDepth = 4;

// For each kind of access, a bit for each kind that it races with.
constexpr unsigned conflicts_of(Operation operation) {
  constexpr std::array<unsigned, 4> kConflicts = {0b1010, 0b1111, 0b0010, 0b0011};
  return kConflicts[static_cast<unsigned>(operation)];
}

bool conflict(Operation one, Operation other) { return (conflicts_of(one) >> static_cast<unsigned>(other) & 1) != 0; }
bool stands_for(Operation strong, Operation weak) { return (conflicts_of(weak) & ~conflicts_of(strong)) == 0; }

// Held for a few dozen instructions, and seldom wanted by two threads at once.
class PageLock {
 public:
  PageLock(std::atomic<bool>& is_locked, bool is_needed) : is_locked_(is_locked) {
    while (is_needed && is_locked.exchange(true, std::memory_order_acquire)) wait();
  }
  ~PageLock() { is_locked_.store(false, std::memory_order_release); }

 private:
  [[gnu::noinline]] void wait() const {
    constexpr unsigned kSpins = 1000;
    for (unsigned spins = 0; is_locked_.load(std::memory_order_relaxed); ++spins) {
      if (spins >= kSpins) std::this_thread::yield();
    }
  }

  std::atomic<bool>& is_locked_;
};

}  // namespace

void AccessHistory::Page::reshape(unsigned new_cell_shift, unsigned new_depth) {
  const std::size_t cell_count = kPageSize >> new_cell_shift;
  auto reshaped = std::make_unique<Record[]>(cell_count * new_depth);
  for (std::size_t cell = 0; records != nullptr && cell < cell_count; ++cell) {
    const Record* old = &records[(cell >> (cell_shift - new_cell_shift)) * depth];
    for (unsigned slot = 0; slot < depth; ++slot) reshaped[cell * new_depth + slot] = old[slot];
  }
  records = std::move(reshaped);
  cell_shift = new_cell_shift;
  depth = new_depth;
}

// One access meets the records of its cells.
class AccessHistory::Update {
 public:
  Update(const Access& access, const GroupOrder& order, RaceSink& sink, std::byte* memory)
      : access_(access), order_(order), sink_(sink), memory_(memory), operation_(operation_of(access.record)) {}

  void apply(Page& page, std::size_t begin, std::size_t end) {
    const PageLock lock(page.is_locked, access_.space != Fenced::local);
    const unsigned shift = std::countr_zero(begin | end | std::size_t{1} << kLargestCellShift);
    if (page.records == nullptr || shift < page.cell_shift) [[unlikely]] {
      page.reshape(shift, std::max<unsigned>(page.depth, 1));
    }
    for (std::size_t at = begin; at < end; at += std::size_t{1} << page.cell_shift) apply_to_cell(page, at);
    if (access_.value != nullptr && access_.space != Fenced::local) {
      std::memmove(memory_ + begin, access_.value + (begin - access_.offset), end - begin);
    }
  }

 private:
  void apply_to_cell(Page& page, std::size_t offset) {
    const std::size_t cell = offset % kPageSize >> page.cell_shift;
    const std::span records(&page.records[cell * page.depth], page.depth);
    Record mine = access_.record;
    Record* vacant = nullptr;
    Record* first_peer = nullptr;
    Record* second_peer = nullptr;
    bool is_represented = false;
    for (Record& record : records) {
      if (record != 0 && !is_before(record, offset)) {
        if (conflict(operation_, operation_of(record))) [[unlikely]]
          report(page, record, mine, offset);
        if (operation_of(record) == operation_) (first_peer == nullptr ? first_peer : second_peer) = &record;
        continue;
      }
      if (record != 0 && !retire(page, record, mine, offset)) {
        // The work-item's own write, with nothing in between that could order one and not the other.
        if (operation_of(record) == Operation::write && order_.format().same_actor_and_time(record, mine) &&
            ((record | mine) & kAsyncBit) == 0) {
          record |= kMixedBit;
          is_represented = true;
        }
        continue;
      }
      record = 0;
      if (vacant == nullptr) vacant = &record;
    }

    if (is_represented) return;
    if (second_peer != nullptr) {
      if (order_.distance(*first_peer, mine) > order_.distance(*first_peer, *second_peer)) *second_peer = mine;
    } else if (vacant != nullptr) {
      *vacant = mine;
    } else if (page.depth < kGreatestDepth) {
      page.reshape(page.cell_shift, page.depth + 1);
      page.records[(cell + 1) * page.depth - 1] = mine;
    } else {
      records.back() = mine;
    }
  }

  bool is_before(Record record, std::size_t offset) const {
    return order_.is_before(record, access_.record, access_.space, reinterpret_cast<std::uintptr_t>(memory_ + offset));
  }

  // Whether a record that is ordered before this access is no longer needed. `mine` keeps what it adds.
  bool retire(const Page& page, Record record, Record& mine, std::size_t offset) const {
    if (order_.is_behind_barrier(record, access_.space) && access_.space == Fenced::local) return true;
    if (!stands_for(operation_, operation_of(record))) return false;
    if (operation_ == Operation::write && order_.format().same_actor_and_time(record, mine) &&
        !is_same_write(page, record, offset)) {
      mine |= kMixedBit;
    }
    return true;
  }

  bool is_same_write(const Page& page, Record record, std::size_t offset) const {
    return operation_of(record) == Operation::write && (record & kMixedBit) == 0 && access_.value != nullptr &&
           std::memcmp(memory_ + offset, access_.value + (offset - access_.offset),
                       std::size_t{1} << page.cell_shift) == 0;
  }

  // A site is reported once for each access, and once more if it turns out to be worse.
  [[gnu::noinline]] void report(const Page& page, Record record, Record mine, std::size_t offset) {
    const bool is_same = (mine & kMixedBit) == 0 && is_same_write(page, record, offset);
    const std::pair report(order_.format().site(record), is_same);
    if (std::exchange(last_report_, report) != report) sink_.race(access_, record, offset, is_same);
  }

  const Access& access_;
  const GroupOrder& order_;
  RaceSink& sink_;
  std::byte* const memory_;
  const Operation operation_;
  std::pair<SiteId, bool> last_report_ = {UINT32_MAX, false};
};

void AccessHistory::add(const Access& access, const GroupOrder& order, RaceSink& sink) {
  Update update(access, order, sink, memory_);
  const std::size_t end = access.offset + access.size;
  for (std::size_t begin = access.offset; begin < end;) {
    const std::size_t page = begin / kPageSize;
    const std::size_t end_in_page = std::min(end, (page + 1) * kPageSize);
    update.apply(pages_[page], begin, end_in_page);
    begin = end_in_page;
  }
}

void AccessHistory::clear() {
  pages_.for_each_block([](std::size_t, std::span<Page> pages) {
    for (const Page& page : pages) std::fill_n(page.records.get(), (kPageSize >> page.cell_shift) * page.depth, 0);
  });
}

}  // namespace refcl::check::kernel
