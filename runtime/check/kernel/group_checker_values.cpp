// What the checker does with the states of values: reports those that matter, and keeps shadow memory for the others.
#include <cstring>

#include "runtime/check/kernel/group_checker.hpp"

namespace refcl::check::kernel {
namespace {

using abi::check::kLeastHazard;
using abi::check::kWritten;

// Beyond this many in one range of groups, words that are left unfinished show only when they are used.
constexpr std::size_t kMostUnfinishedWords = 1 << 20;

std::uint32_t hazard_of(std::uint32_t cause) { return abi::check::kGreatestHazard - cause; }

// A vector with some good components may have no use for the others. The last of four may be padding.
bool is_unassigned(const std::uint8_t* states, const Cause* causes, std::uint64_t size, std::uint32_t components) {
  const std::uint64_t stride = size / components;
  for (std::uint32_t component = 0; component < (components == 4 ? 3 : components); ++component) {
    const std::span bytes(states + component * stride, stride);
    if (causes[component * stride] != abi::check::kUnassigned ||
        std::ranges::all_of(bytes, [](std::uint8_t state) { return state == kWritten; })) {
      return false;
    }
  }
  return true;
}

template <class T>
void copy_or_fill(T* to, const T* from, std::uint64_t count, T otherwise) {
  if (to == nullptr) return;
  if (from == nullptr) {
    std::fill_n(to, count, otherwise);
  } else {
    std::memmove(to, from, count * sizeof(T));
  }
}

}  // namespace

std::optional<UnwrittenRead> GroupChecker::unwritten_read_of(Item item) const {
  if (unwritten_reads_.empty()) return std::nullopt;
  const UnwrittenRead& read = unwritten_reads_[item];
  return read.subject != nullptr && read.side.actor.group == group_index_ ? std::optional(read) : std::nullopt;
}

Incident GroupChecker::unset_store(Fault fault, Item item, SiteId site, ObjectId id, std::uint64_t offset) const {
  return {.fault = fault,
          .side = side(item, site),
          .subject = watched_[id].subject,
          .offset = offset,
          .unwritten_read = unwritten_read_of(item)};
}

void GroupChecker::used(Item item, SiteId site, std::uint32_t has_unset_bits, std::uint32_t cause) noexcept {
  if (has_unset_bits != 0) {
    add({.fault = Fault::unwritten_used, .side = side(item, site), .unwritten_read = unwritten_read_of(item)});
  } else {
    add({.fault = Fault::undefined_used, .side = side(item, site), .detail = hazard_of(cause)});
  }
}

void GroupChecker::stored(Item item, SiteId site, ObjectId id, std::uint64_t offset, std::uint64_t size,
                          std::uint32_t components, const std::uint8_t* states, const Cause* causes) noexcept {
  if (!watched_[id].subject->is_global()) return;
  if (is_unassigned(states, causes, size, components))
    return add(unset_store(Fault::unassigned_stored, item, site, id, offset));
  check_results(item, site, id, offset, size, states, causes);
}

// What has been reported counts as written from then on, so that one fault is one finding.
void GroupChecker::check_results(Item item, SiteId site, ObjectId id, std::uint64_t offset, std::uint64_t size,
                                 const std::uint8_t* states, const Cause* causes) noexcept {
  const Watched& watched = watched_[id];
  bool is_derived_reported = false;
  bool is_unfinished = false;
  Cause reported = abi::check::kCopied;
  for (std::uint64_t index = 0; index < size; ++index) {
    const Cause cause = causes[index];
    const std::uint64_t at = offset + index;
    if (states != nullptr && states[index] != kWritten && cause != abi::check::kCopied &&
        cause != abi::check::kUnassigned) {
      if (cause == abi::check::kCopiedAndMasked && watched.states != nullptr) {
        is_unfinished = true;
        continue;
      }
      if (!std::exchange(is_derived_reported, true)) add(unset_store(Fault::derived_stored, item, site, id, at));
      if (watched.states != nullptr) watched.states[watched.shadow_offset + at] = kWritten;
    } else if (cause >= kLeastHazard) {
      if (std::exchange(reported, cause) != cause) {
        add({.fault = Fault::undefined_stored,
             .side = side(item, site),
             .subject = watched.subject,
             .offset = at,
             .detail = hazard_of(cause)});
      }
      if (launch_.tables.has_marks) note_undefined_byte(hazard_of(cause), *watched.subject, at);
    }
  }
  if (is_unfinished) note_unfinished_word(unset_store(Fault::derived_stored, item, site, id, offset), size);
}

// `word |= bit` is a fault in memory that was never cleared, unless the launch goes on to set all the word's bits.
void GroupChecker::note_unfinished_word(Incident incident, std::uint64_t size) noexcept {
  std::vector<Incident>& words = leftovers_.unfinished_words;
  const bool is_repeat =
      !words.empty() && words.back().subject == incident.subject && words.back().offset == incident.offset;
  incident.size = size;
  if (!is_repeat && words.size() < kMostUnfinishedWords) guarded([&] { words.push_back(incident); });
}

void GroupChecker::note_undefined_byte(std::uint32_t hazard, const Subject& subject, std::uint64_t offset) noexcept {
  std::vector<UndefinedBytes>& runs = leftovers_.undefined_bytes;
  if (!runs.empty() && runs.back().hazard == hazard && runs.back().subject == &subject && runs.back().end == offset) {
    ++runs.back().end;
  } else {
    guarded([&] { runs.push_back({hazard, &subject, offset, offset + 1}); });
  }
}

void GroupChecker::copy_shadow(Item item, SiteId site, ObjectId id, std::uint64_t offset, std::uint64_t size,
                               std::uint8_t* to_states, Cause* to_causes, Marks* to_marks, const std::uint8_t* states,
                               const Cause* causes, const Marks* marks, std::uint32_t more_marks) noexcept {
  copy_or_fill<std::uint8_t>(to_states, states, size, kWritten);
  copy_or_fill(to_causes, causes, size, abi::check::kCopied);
  copy_or_fill<Marks>(to_marks, marks, size, 0);
  for (std::uint64_t index = 0; to_marks != nullptr && more_marks != 0 && index < size; ++index)
    to_marks[index] |= more_marks;
  if (causes != nullptr && watched_[id].subject->is_global())
    check_results(item, site, id, offset, size, states, causes);
}

std::uint32_t GroupChecker::update_marks(ObjectId id, std::uint64_t offset, std::uint64_t size, std::uint32_t operation,
                                         std::uint32_t marks) noexcept {
  const Watched& watched = watched_[id];
  if (watched.marks == nullptr) return marks;
  const std::size_t at = watched.shadow_offset + offset;
  if (operation == 0) marks |= abi::check::kOrder;
  if (watched.operations != nullptr) {
    const std::uint8_t earlier = std::atomic_ref(watched.operations[at]).exchange(operation, std::memory_order_relaxed);
    if (earlier != 0 && earlier != operation) marks |= abi::check::kOrder;
  }
  std::uint32_t all = marks;
  for (Marks& byte : std::span(watched.marks + at, size)) {
    const std::atomic_ref shared(byte);
    all |= marks != 0 ? shared.fetch_or(marks, std::memory_order_relaxed) : shared.load(std::memory_order_relaxed);
  }
  return all;
}

// A private variable is small, and its marks go when it is next assigned.
void GroupChecker::steer(ObjectId id, Marks* shadow, std::uint64_t size, std::uint32_t marks) noexcept {
  const auto steer_shared = [&](const Watched& watched) {
    if (watched.steering != nullptr && (marks & ~watched.steering->load(std::memory_order_relaxed)) != 0)
      watched.steering->fetch_or(marks, std::memory_order_relaxed);
  };
  if (id == abi::check::kNowhere) {
    std::ranges::for_each(watched_, steer_shared);
  } else if (watched_[id].subject->space != abi::check::Space::private_memory) {
    steer_shared(watched_[id]);
  } else if (shadow != nullptr) {
    for (Marks& byte : std::span(shadow, size)) byte |= marks;
  }
}

std::uint32_t GroupChecker::pool(SiteId site, std::uint32_t cause_and_marks) noexcept {
  constexpr std::uint32_t kCauseBits = 0xffff;
  guarded([&] {
    std::uint32_t& all = pools_[site];
    all = ((all | cause_and_marks) & ~kCauseBits) | std::max(all & kCauseBits, cause_and_marks & kCauseBits);
    cause_and_marks = all;
  });
  return cause_and_marks;
}

}  // namespace refcl::check::kernel
