#include "oracle/judge/comparison.hpp"

#include <algorithm>
#include <bit>

namespace refcl::oracle {
namespace {

using Role = Orders::Role;
using trace::Snapshot;

// With this many elements, a few experiments without an outlier show that more would change nothing.
constexpr std::uint64_t kManyElements = 1024;

// The bytes of a block that any driver may have as it likes.
Runs meaningless_bytes(const trace::Command& command, std::size_t index, const Usage& usage) {
  const trace::Block& block = command.blocks[index];
  // The trace does not have what was around a mapping before its unmap.
  if (command.is_unmap()) return Runs(0, block.size) - usage.written;
  // The host may be writing the other bytes meanwhile.
  if (block.kind == trace::Block::Kind::svm && (block.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0 && command.is_launch())
    return usage.blank | (Runs(0, block.size) - (usage.written | usage.atomic));
  return usage.blank | mapped_bytes(block, true);
}

std::vector<Output> outputs_in_windows(const Case& subject, const Outcome& outcome) {
  std::vector<Output> outputs = outputs_of(subject.step.command, outcome.parameters);
  if (subject.windows.empty()) return outputs;
  for (Output& output : outputs) {
    const auto [begin, end] = subject.windows[output.block].bytes;
    output = part_of(output, begin, end);
  }
  return outputs;
}

Runs padding_in(std::string_view marks) {
  Runs padding;
  for (std::size_t at = 0; at < marks.size(); ++at) {
    if ((marks[at] & abi::check::kPadding) != 0) padding.append(at, at + 1);
  }
  return padding;
}

void clear(Snapshot& results, const std::vector<Runs>& bytes) {
  for (std::size_t block = 0; block < results.size(); ++block) {
    for (const auto [begin, end] : bytes[block].runs()) std::memset(&results[block][begin], 0, end - begin);
  }
}

void copy(const Runs& bytes, std::string_view from, std::string& to) {
  for (const auto [begin, end] : bytes.runs()) from.copy(&to[begin], end - begin, begin);
}

bool touches(const Runs& bytes, const Output& output, std::uint64_t index) {
  const std::uint64_t at = output.offset + index * output.type.size;
  return !bytes.touching(at, at + output.type.size).empty();
}

}  // namespace

Comparison::Comparison(const Case& subject, const Outcome& outcome, const Tolerance& tolerance, bool is_exhaustive)
    : outcome_(outcome),
      tolerance_(subject.step.command.is_launch() ? tolerance : Tolerance()),
      is_exhaustive_(is_exhaustive),
      outputs_(outputs_in_windows(subject, outcome)),
      recorded_(subject.after) {
  bool is_same = true;
  for (std::size_t block = 0; block < recorded_.size(); ++block) {
    const std::string& own = outcome.after[block];
    const Usage& usage = outcome.usage[block];
    const Runs meaningless = meaningless_bytes(subject.step.command, block, usage);
    const Runs padding = padding_in(outcome.marks[block]) - meaningless;
    ignored_.push_back(meaningless | padding);
    blurred_.push_back((meaningless & usage.written) | padding);
    if (recorded_[block].empty()) recorded_[block] = own;
    for (const auto [begin, end] : padding.runs()) {
      if (own.compare(begin, end - begin, recorded_[block], begin, end - begin) != 0)
        freedoms_ |= bit(Freedom::padding);
    }
    is_same &= recorded_[block] == own;
  }
  if (is_same && !is_exhaustive) return;
  expected_ = outcome.after;
  found_ = recorded_;
  clear(expected_, ignored_);
  clear(found_, ignored_);
  gather_evidence();
}

void Comparison::gather_evidence() {
  entries_.clear();
  for (std::size_t number = 0; number < outputs_.size(); ++number) {
    const Output& output = outputs_[number];
    if (is_exhaustive_ || output.in(found_) != output.in(expected_))
      entries_.emplace_back(number, Evidence(output, output.in(expected_), output.in(found_), tolerance_));
  }
}

void Comparison::keep_order(Trial trial, bool is_legal) {
  if (kept_.empty()) {
    clear(kept_.emplace_back(outcome_.after), blurred_);
    series_.legal.emplace_back(kept_.front().begin(), kept_.front().end());
  }
  if (!trial.offers.empty()) series_.offers.push_back(std::move(trial.offers));
  Snapshot& kept = kept_.emplace_back(std::move(trial.results));
  clear(kept, blurred_);
  RunView view = series_.legal.front();
  for (std::size_t block = 0; block < kept.size(); ++block) {
    if (kept[block] == view[block]) {
      std::string().swap(kept[block]);
    } else {
      view[block] = kept[block];
      has_moved_ |= is_legal;
    }
  }
  (is_legal ? series_.legal : series_.rounded).push_back(std::move(view));
}

void Comparison::study_orders(std::vector<bool> is_exact) {
  const Orders& orders = orders_.emplace(outputs_, outcome_, series_, std::move(is_exact));
  entries_.clear();
  const Snapshot unordered = std::exchange(found_, recorded_);
  clear(found_, blurred_);
  misplaced_ = orders.align(found_);
  clear(found_, ignored_);
  if (found_ != unordered) freedoms_ |= bit(Freedom::order);
  gather_evidence();
  weigh_open_elements();
  if (!orders.has(Role::summed)) return;
  for (const RunView& run : series_.legal) add({run.begin(), run.end()}, {.is_random = true}, Freedom::order, true);
}

void Comparison::weigh_open_elements() {
  Snapshot found = recorded_;
  clear(found, blurred_);
  for (auto& [number, evidence] : entries_) {
    const Output& output = outputs_[number];
    std::string legal(output.in(expected_));
    for (const auto [index, invariant] : orders_->test_open(number, found)) {
      if (invariant == Invariant::unknown) evidence.excuse(index, Excuse::order);
      if (invariant == Invariant::kept)
        output.type.set_bits_at(legal, index, output.type.bits_at(output.in(found_), index));
    }
    evidence.add(legal, {}, Freedom::order);
  }
}

bool Comparison::has_sums() const { return orders_ && (orders_->has(Role::summed) || orders_->has(Role::marked)); }

void Comparison::normalize(Snapshot& results) const {
  if (orders_) {
    clear(results, blurred_);
    orders_->align(results);
    orders_->reset(results, {Role::open});
  }
  clear(results, ignored_);
}

void Comparison::add(Snapshot results, Sample sample, std::optional<Freedom> freedom, bool is_of_sums) {
  normalize(results);
  if (is_of_sums) {
    orders_->reset(results, {Role::fixed, Role::listed});
    // No order has shown these to vary, but one might.
    if (sample.kind != Sample::Kind::doubtful && !orders_->has(Role::summed)) orders_->reset(results, {Role::marked});
    clear(results, ignored_);
  }
  for (auto& [number, evidence] : entries_) evidence.add(outputs_[number].in(results), sample, freedom);
}

void Comparison::add_changed(Freedom freedom,
                             const std::function<std::uint64_t(const Output&, std::uint64_t, std::uint64_t)>& change) {
  for (auto& [number, evidence] : entries_) {
    const Output& output = outputs_[number];
    std::string changed(output.in(expected_));
    for (std::uint64_t index = 0; index < output.count(); ++index)
      output.type.set_bits_at(changed, index, change(output, index, output.type.bits_at(changed, index)));
    evidence.add(changed, {}, freedom);
  }
}

void Comparison::excuse(Excuse excuse, const std::function<bool(const Output&, std::uint64_t)>& applies) {
  for (auto& [number, evidence] : entries_) {
    const Output& output = outputs_[number];
    for (std::uint64_t index = 0; index < output.count(); ++index) {
      if (applies(output, index)) evidence.excuse(index, excuse);
    }
  }
}

void Comparison::excuse_written(Excuse excuse) {
  this->excuse(excuse, [&](const Output& output, std::uint64_t /*index*/) {
    const Usage& usage = outcome_.usage[output.block];
    return !usage.written.empty() || !usage.atomic.empty();
  });
}

void Comparison::excuse_changes(Snapshot before, Snapshot after, Excuse excuse) {
  normalize(before);
  normalize(after);
  this->excuse(excuse, [&](const Output& output, std::uint64_t index) {
    // Bytes, and the words of a structure, may be parts of a wider value.
    const std::uint64_t size = output.is_opaque ? std::max(output.type.size, 4U) : output.type.size;
    const std::uint64_t at = index * output.type.size / size * size;
    return output.in(before).substr(at, size) != output.in(after).substr(at, size);
  });
}

std::uint64_t Comparison::count_unexplained() const {
  std::uint64_t count = 0;
  for (const Entry& entry : entries_) count += entry.evidence.unexplained().size();
  return count;
}

std::vector<Runs> Comparison::unexplained_bytes() const {
  std::vector<Runs> bytes(recorded_.size());
  for (const auto& [number, evidence] : entries_) {
    const std::size_t block = outputs_[number].block;
    bytes[block] = bytes[block] | evidence.unexplained_bytes();
  }
  return bytes;
}

bool Comparison::has_distant_element() const {
  return std::ranges::any_of(entries_, &Evidence::has_distant_element, &Entry::evidence);
}

// No rounding can explain what an order has left open.
bool Comparison::needs_explanation() const {
  return is_exhaustive_ || std::ranges::any_of(entries_, [](const Entry& entry) {
           const auto is_open = [&](std::uint64_t index) { return entry.evidence.excuse_of(index) == Excuse::order; };
           return !std::ranges::all_of(entry.evidence.unexplained(), is_open);
         });
}

bool Comparison::needs_proof() const {
  return is_exhaustive_ || std::ranges::any_of(entries_, &Evidence::has_unexcused, &Entry::evidence);
}

bool Comparison::is_sampled() const { return std::ranges::any_of(entries_, &Evidence::is_sampled, &Entry::evidence); }

bool Comparison::wants_more_samples() const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    const Evidence& evidence = entry.evidence;
    return (is_exhaustive_ || !evidence.unexplained().empty()) &&
           (evidence.differing() < kManyElements || evidence.is_unsettled());
  });
}

// Few freedoms that together have moved all the allowed elements. One that only happens to move some is left out.
std::vector<Freedom> Comparison::reasons() const {
  std::vector<std::uint32_t> movers;
  for (const Entry& entry : entries_) std::ranges::move(entry.evidence.movers(), std::back_inserter(movers));
  std::uint32_t chosen = freedoms_;
  std::erase_if(movers, [&](std::uint32_t bits) { return (bits & chosen) != 0; });
  const bool has_unmoved = std::erase(movers, 0) != 0;
  while (!movers.empty()) {
    std::array<std::uint64_t, kFreedomTexts.size()> counts = {};
    for (const std::uint32_t bits : movers) {
      for (std::size_t freedom = 0; freedom < counts.size(); ++freedom) counts[freedom] += bits >> freedom & 1;
    }
    chosen |= 1U << (std::ranges::max_element(counts) - counts.begin());
    std::erase_if(movers, [&](std::uint32_t bits) { return (bits & chosen) != 0; });
  }
  if (has_unmoved && std::popcount(chosen) != 1) chosen |= bit(Freedom::mix);
  std::vector<Freedom> reasons;
  for (; chosen != 0; chosen &= chosen - 1) reasons.push_back(static_cast<Freedom>(std::countr_zero(chosen)));
  return reasons;
}

Investigation Comparison::conclude(bool counts_outliers) {
  Investigation investigation = {.undefined = std::vector<Runs>(recorded_.size())};
  for (Entry& entry : entries_) entry.evidence.weigh_outliers(counts_outliers);
  for (std::size_t number = 0; number < outputs_.size() && !found_.empty(); ++number) {
    const auto entry = std::ranges::find(entries_, number, &Entry::output);
    conclude(number, entry != entries_.end() ? &entry->evidence : nullptr, investigation);
  }
  std::ranges::sort(investigation.differences, {}, [](const Difference& difference) {
    return std::pair(-static_cast<int>(difference.standing()), difference.output.argument);
  });
  investigation.reasons = reasons();
  if (is_exhaustive_) {
    for (const Entry& entry : entries_) investigation.expectations.push_back(expectation_of(entry));
  }
  return investigation;
}

void Comparison::conclude(std::size_t number, Evidence* evidence, Investigation& investigation) const {
  const Output& output = outputs_[number];
  const unsigned size = output.type.size;
  if (evidence == nullptr && misplaced_.empty() && output.in(recorded_) == output.in(outcome_.after)) return;
  std::vector<Standing> standings(output.count(), Standing::allowed);
  Runs undefined;
  bool is_allowed = true;
  for (std::size_t at = 0; evidence != nullptr && at < evidence->unexplained().size(); ++at) {
    const std::uint64_t index = evidence->unexplained()[at];
    const Excuse excuse = evidence->excuse_of(index);
    ++investigation.unexplained[static_cast<std::size_t>(excuse)];
    standings[index] = excuse == Excuse::none        ? Standing::wrong
                       : excuse == Excuse::undefined ? Standing::undefined
                                                     : Standing::not_judged;
    if (excuse == Excuse::undefined) undefined.append(output.offset + index * size, output.offset + (index + 1) * size);
    is_allowed = false;
  }
  investigation.undefined[output.block] = investigation.undefined[output.block] | undefined;

  // What is not allowed is shown as it was judged, in refcl's order.
  std::string shown = recorded_[output.block];
  if (!is_allowed && orders_) {
    copy(Runs(output.offset, output.offset + output.size) - ignored_[output.block], found_[output.block], shown);
    investigation.is_reordered |= shown != recorded_[output.block];
  }
  copy(ignored_[output.block] - padding_in(outcome_.marks[output.block]), outcome_.after[output.block], shown);
  if (is_allowed)
    investigation.unexplained[static_cast<std::size_t>(Excuse::order)] += note_misplaced(output, standings);
  if (auto difference =
          find_difference(output, output.in(outcome_.after), std::string_view(shown).substr(output.offset, output.size),
                          [&](std::uint64_t index) { return standings[index]; }))
    investigation.differences.push_back(*std::move(difference));
}

// Returns how many of the output's elements that makes not judged. Those with refcl's bits count only if all have them.
std::uint64_t Comparison::note_misplaced(const Output& output, std::vector<Standing>& standings) const {
  std::uint64_t count = 0;
  std::uint64_t differing = 0;
  for (const auto [block, offset] : misplaced_) {
    if (block != output.block || offset - output.offset >= output.size) continue;
    standings[(offset - output.offset) / output.type.size] = Standing::not_judged;
    ++count;
    if (recorded_[block].compare(offset, output.type.size, outcome_.after[block], offset, output.type.size) != 0)
      ++differing;
  }
  return differing != 0 ? differing : count;
}

// A reproducer fails only where this judge would blame a driver.
Expectation Comparison::expectation_of(const Entry& entry) const {
  const auto& [number, evidence] = entry;
  const Output& output = outputs_[number];
  const Envelope& envelope = evidence.steadiest();
  const ElementType& type = envelope.type();
  Expectation expectation(output, type, output.in(outcome_.after));
  expectation.outliers = envelope.widest().allowance().far_count;
  const auto is_wrong = [&](std::uint64_t index) {
    return evidence.excuse_of(index) == Excuse::none && std::ranges::binary_search(evidence.unexplained(), index);
  };

  // The program does not sort, so it holds each record to the values of all.
  Span of_records = {type.highest_rank(), 0};
  std::vector<std::uint64_t> listed;
  for (std::uint64_t own = 0; own < envelope.count(); ++own) {
    const Span span = envelope.possible_span(own);
    bool is_free = false;
    bool has_wrong_part = false;
    for (std::uint64_t index = own * type.size / output.type.size; index * output.type.size < (own + 1) * type.size;
         ++index) {
      const Role role = orders_ ? orders_->role_of(number, index) : Role::fixed;
      const Excuse excuse = evidence.excuse_of(index);
      is_free |= output.is_padding(index) || touches(ignored_[output.block], output, index) || role == Role::open ||
                 (excuse != Excuse::none && excuse != Excuse::rounding);
      has_wrong_part |= is_wrong(index);
      if (role != Role::listed) continue;
      listed.push_back(own);
      of_records = {std::min(of_records.low, span.low), std::max(of_records.high, span.high)};
    }
    expectation.widen(own, is_free ? Span{0, type.highest_rank()} : span);
    const std::uint64_t found = type.bits_at(output.in(found_), own);
    if (!has_wrong_part && !type.is_nan(found)) expectation.widen(own, {type.rank(found), type.rank(found)});
  }
  for (const std::uint64_t own : listed) expectation.widen(own, of_records);
  return expectation;
}

}  // namespace refcl::oracle
