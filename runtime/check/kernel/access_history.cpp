#include "runtime/check/kernel/access_history.hpp"

#include <cstring>
#include <thread>
#include <utility>

namespace refcl::check::kernel {
namespace {

constexpr unsigned kLargestCellShift = 6;
constexpr unsigned kGreatestDepth = 6;

// A bit for each kind of access that this one races with. From the right: read, write, atomic read, atomic write.
constexpr unsigned conflicts_of(Operation operation) {
  return 0b0011'0010'1111'1010U >> 4 * static_cast<unsigned>(operation) & 0b1111;
}

bool conflict(Operation one, Operation other) { return (conflicts_of(one) >> static_cast<unsigned>(other) & 1) != 0; }
bool stands_for(Operation strong, Operation weak) { return (conflicts_of(weak) & ~conflicts_of(strong)) == 0; }

// Without a call for the usual sizes.
void move_bytes(std::byte* to, const std::byte* from, std::size_t size) {
  switch (size) {
    case 1: std::memmove(to, from, 1); break;
    case 4: std::memmove(to, from, 4); break;
    case 8: std::memmove(to, from, 8); break;
    default: std::memmove(to, from, size);
  }
}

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

[[gnu::noinline]] void AccessHistory::Page::reshape(unsigned new_cell_shift, unsigned new_depth) {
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

// One access meets the records of its cells. Most of a checked kernel's time goes here, so each kind has its own code.
template <Operation kOperation, bool kIsLocal>
class AccessHistory::Update {
 public:
  [[gnu::noinline, gnu::flatten]] static void run(AccessHistory& history, const Access& access, const GroupOrder& order,
                                                  RaceSink& sink) {
    Update update(access, order, sink, history.memory_);
    const std::size_t end = access.offset + access.size;
    std::size_t begin = access.offset;
    do {
      const std::size_t end_in_page = std::min(end, (begin | (kPageSize - 1)) + 1);
      update.apply(history.pages_[begin / kPageSize], begin, end_in_page);
      begin = end_in_page;
    } while (begin < end);
  }

 private:
  Update(const Access& access, const GroupOrder& order, RaceSink& sink, std::byte* memory)
      : access_(access), order_(order), sink_(sink), memory_(memory) {}

  void apply(Page& page, std::size_t begin, std::size_t end) {
    const PageLock lock(page.is_locked, !kIsLocal);
    const unsigned shift = std::countr_zero(begin | end | std::size_t{1} << kLargestCellShift);
    if (page.records == nullptr || shift < page.cell_shift) [[unlikely]] {
      page.reshape(shift, std::max<unsigned>(page.depth, 1));
    }
    for (std::size_t at = begin; at < end; at += std::size_t{1} << page.cell_shift) apply_to_cell(page, at);
    if (kOperation == Operation::write && access_.value != nullptr && !kIsLocal) {
      move_bytes(memory_ + begin, access_.value + (begin - access_.offset), end - begin);
    }
  }

  void apply_to_cell(Page& page, std::size_t offset) {
    const std::size_t cell = offset % kPageSize >> page.cell_shift;
    const std::span records(&page.records[cell * page.depth], page.depth);
    Record mine = access_.record;
    Record* vacant = nullptr;
    Record* first_peer = nullptr;
    Record* second_peer = nullptr;
    bool is_represented = false;
#pragma nounroll
    for (Record& slot : records) {
      const Record record = slot;
      const Operation operation = operation_of(record);
      if (record == 0 || (kIsLocal && order_.is_behind_barrier(record, Fenced::local))) {
        vacant = &slot;
      } else if (!order_.is_before(record, mine, kIsLocal ? Fenced::local : access_.space,
                                   reinterpret_cast<std::uintptr_t>(memory_ + offset))) {
        if (conflict(kOperation, operation) || is_beyond_scope(record)) [[unlikely]]
          report(page, record, mine, offset);
        if (operation != kOperation || (kOperation != Operation::write && ((record ^ mine) & kSeedBit) != 0)) continue;
        second_peer = first_peer;
        first_peer = &slot;
      } else {
        if (conflict(kOperation, operation) && order_.needs_acquire(record, mine, access_.space)) [[unlikely]]
          sink_.handed_over();
        if (stands_for(kOperation, operation) && !is_milder_than(record)) {
          if (kOperation == Operation::write && is_own(record) && !is_same_write(page, record, offset))
            mine |= kMixedBit;
          slot = 0;
          vacant = &slot;
        } else if (operation == Operation::write && is_own(record)) {
          if (kOperation == Operation::read && access_.watches_own_writes) sink_.read_back(access_, record, offset);
          slot |= kMixedBit;
          is_represented = true;
        }
      }
    }

    if (is_represented) return;
    if (second_peer != nullptr) {
      if (order_.is_farther(*second_peer, mine, *first_peer)) *first_peer = mine;
    } else if (vacant != nullptr) {
      *vacant = mine;
    } else if (page.depth < kGreatestDepth) {
      page.reshape(page.cell_shift, page.depth + 1);
      page.records[(cell + 1) * page.depth - 1] = mine;
    } else {
      records.back() = mine;
    }
  }

  // Two atomic operations are atomic to each other only if the scope of each includes the other.
  bool is_beyond_scope(Record record) const {
    const Operation operation = operation_of(record);
    return !kIsLocal && is_atomic(kOperation) && is_atomic(operation) && (changes(kOperation) || changes(operation)) &&
           ((record | access_.record) & kNarrowBit) != 0 && !order_.format().same_group(record, access_.record);
  }

  // Whether this access would give a lesser finding than the record in the same race, or none.
  bool is_milder_than(Record record) const {
    if (kOperation == Operation::read) return (access_.record & ~record & kSeedBit) != 0;
    return is_atomic(kOperation) && is_atomic(operation_of(record)) && (record & ~access_.record & kNarrowBit) != 0;
  }

  // By the same work-item, with nothing in between that could order one and not the other.
  bool is_own(Record record) const {
    return order_.format().same_actor_and_time(record, access_.record) && ((record | access_.record) & kAsyncBit) == 0;
  }

  bool is_same_write(const Page& page, Record record, std::size_t offset) const {
    return operation_of(record) == Operation::write && (record & kMixedBit) == 0 && access_.value != nullptr &&
           std::memcmp(memory_ + offset, access_.value + (offset - access_.offset),
                       std::size_t{1} << page.cell_shift) == 0;
  }

  // A site is reported once for each access, and once more if it turns out to be worse.
  void report(const Page& page, Record record, Record mine, std::size_t offset) {
    const bool is_same = (mine & kMixedBit) == 0 && is_same_write(page, record, offset);
    const std::pair report(order_.format().site(record), is_same);
    if (std::exchange(last_report_, report) != report) sink_.race(access_, record, offset, is_same);
  }

  const Access& access_;
  const GroupOrder& order_;
  RaceSink& sink_;
  std::byte* const memory_;
  std::pair<SiteId, bool> last_report_ = {UINT32_MAX, false};
};

template <Operation kOperation>
void AccessHistory::add_as(const Access& access, const GroupOrder& order, RaceSink& sink) {
  if (access.space == Fenced::local) return Update<kOperation, true>::run(*this, access, order, sink);
  Update<kOperation, false>::run(*this, access, order, sink);
}

void AccessHistory::add(const Access& access, const GroupOrder& order, RaceSink& sink) {
  const Operation operation = operation_of(access.record);
  if (operation == Operation::read) return add_as<Operation::read>(access, order, sink);
  if (operation == Operation::write) return add_as<Operation::write>(access, order, sink);
  if (operation == Operation::atomic_read) return add_as<Operation::atomic_read>(access, order, sink);
  add_as<Operation::atomic_write>(access, order, sink);
}

void AccessHistory::for_each_record(const std::function<void(std::size_t, std::size_t, Record)>& visit) {
  pages_.for_each_block([&](std::size_t first, std::span<Page> pages) {
    for (const Page& page : pages) {
      const std::size_t start = (first + (&page - pages.data())) * kPageSize;
      for (std::size_t slot = 0; slot < (kPageSize >> page.cell_shift) * page.depth; ++slot) {
        const std::size_t begin = start + (slot / page.depth << page.cell_shift);
        if (page.records[slot] != 0) visit(begin, begin + (std::size_t{1} << page.cell_shift), page.records[slot]);
      }
    }
  });
}

void AccessHistory::clear() {
  pages_.for_each_block([](std::size_t, std::span<Page> pages) {
    for (const Page& page : pages) std::fill_n(page.records.get(), (kPageSize >> page.cell_shift) * page.depth, 0);
  });
}

}  // namespace refcl::check::kernel
