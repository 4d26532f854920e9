#include "runtime/check/host/transfer_loans.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/check/host/descriptions.hpp"
#include "runtime/exec/thread.hpp"

namespace refcl::check {

// Both let `visit` end the loans that it is given.

template <class Visit>
void TransferLoans::for_each_of(const Step& step, Visit visit) {
  for (auto entry = by_step_.lower_bound(&step); entry != by_step_.end() && entry->first == &step;) visit(entry++);
}

template <class Visit>
void TransferLoans::for_each_in(const Region& region, Visit visit) {
  const auto start = reinterpret_cast<std::uintptr_t>(region.start);
  auto next = regions_.lower_bound({reinterpret_cast<const std::byte*>(start - std::min(start, longest_)), {}, 0, 0});
  while (next != regions_.end() &&
         reinterpret_cast<std::uintptr_t>(next->second.region.start) < start + region.span()) {
    if (Lent& lent = next++->second; overlap(lent.region, region)) visit(lent);
  }
}

void TransferLoans::enqueued(const StepRef& step, const Context& context, const Effects& effects) {
  const auto on_device =
      std::ranges::find_if(effects, [](const Effect& effect) { return bool(effect.operand.memory); });
  Memory* memory = on_device != effects.end() ? on_device->operand.memory.get() : nullptr;
  for (const Effect& effect : effects) {
    const Region& region = effect.operand.region;
    const bool is_target = effect.kind == Effect::Kind::write;
    if (effect.operand.storage() != nullptr || region.extent[0] == 0 ||
        !(is_target || effect.kind == Effect::Kind::read))
      continue;
    const auto lent =
        regions_.try_emplace({region.start, region.extent, region.row_pitch, region.slice_pitch}, region).first;
    verify_not_freed(lent->second);  // the same address may be a new block
    std::list<Loan>& loans = lent->second.loans;
    loans.push_back({step, is_target, memory, memory != nullptr ? &memory->root() : nullptr, &context});
    by_step_.emplace(step.get(), Entry{lent, std::prev(loans.end())});
    longest_ = std::max(longest_, region.span());
  }
  if (!by_step_.contains(step.get())) return;
  step->when_unblocked.emplace_back([this, self = step.get()] {
    for_each_of(*self, [&](ByStep::iterator entry) { begin(entry->second.lent->second, *entry->second.loan); });
  });
  step->when_known.emplace_back([this, self = step.get()] {
    for_each_of(*self, [&](ByStep::iterator entry) {
      verify(entry->second.lent->second);
      end(entry);
    });
  });
}

void TransferLoans::begin(Lent& lent, Loan& loan) {
  verify(lent);
  if (loan.state == Loan::State::broken) return;
  loan.state = Loan::State::intact;
  if (lent.intact_loans++ == 0) lent.hash = hash_foreign(lent.region);
}

void TransferLoans::verify_not_freed(Lent& lent) {
  const std::optional<CallStack> freed_at = lent.free_watch.take_free();
  if (!freed_at) return;
  for (Loan& loan : lent.loans) {
    if (loan.state != Loan::State::broken) break_loan(lent, loan, freed_at);
  }
}

void TransferLoans::verify(Lent& lent) {
  verify_not_freed(lent);
  if (lent.intact_loans == 0 || writes_.touch(lent.region)) return;
  const std::optional<std::uint64_t> hash = hash_foreign(lent.region);
  if (hash && hash == lent.hash) return;
  lent.hash = hash;
  for (auto loan = lent.loans.rbegin(); lent.intact_loans != 0; ++loan) {
    if (loan->state == Loan::State::intact) break_loan(lent, *loan, std::nullopt);
  }
}

void TransferLoans::break_loan(Lent& lent, Loan& loan, const std::optional<CallStack>& freed_at) {
  if (std::exchange(loan.state, Loan::State::broken) == Loan::State::intact) --lent.intact_loans;
  const Step& step = *loan.step;
  const Extent& extent = lent.region.extent;
  reporter_.report(FindingKind::host_pointer, step.stack->key(), [&] {
    Finding finding = {.message = fmt::format("host memory {} while a non-blocking {} was using it",
                                              lent.hash && !freed_at ? "was changed or freed" : "was freed", step.name),
                       .notes = {enqueued_at(
                           fmt::format("it {} {} bytes at {}", loan.is_target ? "writes" : "reads",
                                       extent[0] * extent[1] * extent[2], static_cast<const void*>(lent.region.start)),
                           step)}};
    if (freed_at) finding.notes.push_back({.text = "freed at", .stack = freed_at->frames()});
    finding.notes.push_back(
        {"the memory is the command's until the application has waited for it, or seen it complete"});
    return finding;
  });
}

// Writing into memory that the heap has taken back would wreck the heap.
bool TransferLoans::may_run(const Step& step) {
  bool is_safe = true;
  for_each_of(step, [&](ByStep::iterator entry) {
    Lent& lent = entry->second.lent->second;
    const Loan& loan = *entry->second.loan;
    verify(lent);
    if (loan.state == Loan::State::broken && (loan.is_target || !hash_foreign(lent.region))) is_safe = false;
  });
  return is_safe;
}

void TransferLoans::terminated(const Step& step) {
  for_each_of(step, [&](ByStep::iterator entry) { end(entry); });
}

void TransferLoans::verify(const Region& region) {
  for_each_in(region, [&](Lent& lent) { verify(lent); });
}

void TransferLoans::accept(const Region& region) {
  for_each_in(region, [](Lent& lent) {
    if (lent.intact_loans != 0) lent.hash = hash_foreign(lent.region);
  });
}

void TransferLoans::end_within(const Region& region) {
  for_each_in(region, [&](Lent& lent) {
    verify(lent);
    for (std::size_t left = lent.loans.size(); left != 0; --left) end(entry_of(lent.loans.front()));
  });
}

void TransferLoans::end_for(const Object& object) {
  for (auto next = by_step_.begin(); next != by_step_.end();) {
    const auto entry = next++;
    const Loan& loan = *entry->second.loan;
    if (loan.memory != &object && loan.root != &object && loan.context != &object) continue;
    verify(entry->second.lent->second);
    end(entry);
  }
}

TransferLoans::ByStep::iterator TransferLoans::entry_of(const Loan& loan) {
  auto entry = by_step_.lower_bound(loan.step.get());
  while (&*entry->second.loan != &loan) ++entry;
  return entry;
}

void TransferLoans::end(ByStep::iterator entry) {
  const auto [lent, loan] = entry->second;
  by_step_.erase(entry);
  if (loan->state == Loan::State::intact) --lent->second.intact_loans;
  lent->second.loans.erase(loan);
  if (lent->second.loans.empty()) regions_.erase(lent);
  if (regions_.empty()) longest_ = 0;
}

// Leaving main with work in flight is no fault, although it frees main's variables.
void TransferLoans::verify_at_exit() {
  for (auto& [key, lent] : regions_) {
    if (!is_on_this_threads_stack(lent.region.start)) verify(lent);
  }
}

}  // namespace refcl::check
