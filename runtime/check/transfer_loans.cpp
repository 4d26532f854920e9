#include "runtime/check/transfer_loans.hpp"

#include <fmt/core.h>

#include "runtime/check/descriptions.hpp"
#include "runtime/check/foreign_memory.hpp"

namespace refcl::check {

// Both let `visit` end the loan that it is given.

template <class Visit>
void TransferLoans::for_each_of(const Step& step, Visit visit) {
  for (auto entry = by_step_.lower_bound(&step); entry != by_step_.end() && entry->first == &step;)
    visit(entry++->second);
}

template <class Visit>
void TransferLoans::for_each_in(const Region& region, Visit visit) {
  const auto start = reinterpret_cast<std::uintptr_t>(region.start);
  auto next = loans_.lower_bound(reinterpret_cast<const std::byte*>(start - std::min(start, longest_)));
  while (next != loans_.end() && reinterpret_cast<std::uintptr_t>(next->first) < start + region.span()) {
    if (const auto loan = next++; overlap(loan->second.region, region)) visit(loan);
  }
}

void TransferLoans::enqueued(const StepRef& step, const Context& context, const CopyCommand& command) {
  for (const bool is_target : {false, true}) {
    const Operand& host = is_target ? command.to() : command.from();
    const Operand& other = is_target ? command.from() : command.to();
    if (host.storage() != nullptr || host.region.extent[0] == 0) continue;
    by_step_.emplace(step.get(), loans_.emplace(host.region.start,
                                                Loan{step, host.region, is_target, other.memory.get(), &context}));
    longest_ = std::max(longest_, host.region.span());
  }
  if (!by_step_.contains(step.get())) return;
  step->when_unblocked.emplace_back([this, self = step.get()] {
    for_each_of(*self, [](Loans::iterator loan) {
      loan->second.has_begun = true;
      loan->second.hash = hash_foreign(loan->second.region);
    });
  });
  step->when_known.emplace_back([this, self = step.get()] {
    for_each_of(*self, [&](Loans::iterator loan) {
      verify(loan->second);
      end(loan);
    });
  });
}

void TransferLoans::verify(Loan& loan) {
  if (!loan.has_begun || loan.is_broken || writes_.touch(loan.region)) return;
  const std::optional<std::uint64_t> hash = hash_foreign(loan.region);
  if (hash && hash == loan.hash) return;
  loan.is_broken = true;
  loan.hash = hash;
  const Step& step = *loan.step;
  reporter_.report(FindingKind::host_pointer, step.stack->key(), [&] {
    return Finding{
        .message = fmt::format("host memory {} while a non-blocking {} was using it",
                               hash ? "was changed or freed" : "was freed", step.name),
        .notes = {enqueued_at(fmt::format("it {} {} bytes at {}", loan.is_target ? "writes" : "reads",
                                          loan.region.extent[0] * loan.region.extent[1] * loan.region.extent[2],
                                          static_cast<const void*>(loan.region.start)),
                              step),
                  {"the memory is the command's until the application has waited for it, or seen it complete"}}};
  });
}

// Writing into memory that the heap has taken back would wreck the heap.
bool TransferLoans::may_run(const Step& step) {
  bool is_safe = true;
  for_each_of(step, [&](Loans::iterator entry) {
    Loan& loan = entry->second;
    verify(loan);
    if (loan.is_broken && (loan.is_target || !hash_foreign(loan.region))) is_safe = false;
  });
  return is_safe;
}

void TransferLoans::terminated(const Step& step) {
  for_each_of(step, [&](Loans::iterator loan) { end(loan); });
}

void TransferLoans::verify(const Region& region) {
  for_each_in(region, [&](Loans::iterator loan) { verify(loan->second); });
}

void TransferLoans::accept(const Region& region) {
  for_each_in(region, [](Loans::iterator loan) {
    if (loan->second.has_begun) loan->second.hash = hash_foreign(loan->second.region);
  });
}

void TransferLoans::end_within(const Region& region) {
  for_each_in(region, [&](Loans::iterator loan) {
    verify(loan->second);
    end(loan);
  });
}

void TransferLoans::end_for(const Object& object) {
  for (auto next = loans_.begin(); next != loans_.end();) {
    if (const auto loan = next++; loan->second.memory == &object || loan->second.context == &object) end(loan);
  }
}

void TransferLoans::end(Loans::iterator loan) {
  auto entry = by_step_.lower_bound(loan->second.step.get());
  while (entry->second != loan) ++entry;
  by_step_.erase(entry);
  loans_.erase(loan);
  if (loans_.empty()) longest_ = 0;
}

// Leaving main with work in flight is no fault, although it frees main's variables.
void TransferLoans::verify_at_exit() {
  for (auto& [start, loan] : loans_) {
    if (!is_on_this_threads_stack(start)) verify(loan);
  }
}

}  // namespace refcl::check
