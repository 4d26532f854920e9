#include "oracle/judge/interleaving.hpp"

#include <algorithm>
#include <numeric>
#include <thread>

namespace refcl::oracle {

void Interleaving::parallel_for(std::uint64_t count, Loop& loop) {
  groups_.resize(count);
  std::iota(groups_.begin(), groups_.end(), 0);
  if (order_.groups == Order::Groups::descending) std::ranges::reverse(groups_);
  if (order_.groups == Order::Groups::shuffled) std::ranges::shuffle(groups_, chance_);

  running_ = &turns_.emplace_back(0);
  std::vector<std::jthread> threads;
  waiting_.reserve(order_.overlap);
  try {
    while (threads.size() + 1 < std::min<std::uint64_t>(order_.overlap, count)) {
      Turn* const turn = &turns_.emplace_back(0);
      threads.emplace_back([this, turn, &loop] {
        const Scope scope(*this);
        turn->acquire();
        run_groups(loop);
      });
      waiting_.push_back(turn);
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): less overlap is as legal
  }
  run_groups(loop);
}

void Interleaving::run_groups(Loop& loop) {
  while (started_ < groups_.size()) {
    const std::uint64_t group = groups_[started_++];
    loop.run(group, group + 1);
  }
  if (!waiting_.empty()) hand_over();
}

void Interleaving::hand_over() {
  std::swap(waiting_[chance_() % waiting_.size()], waiting_.back());
  Turn* const next = running_ = waiting_.back();
  waiting_.pop_back();
  next->release();
}

bool Interleaving::before_atomic(std::uint64_t address, std::uint64_t operand) {
  Interleaving* const self = current_;
  if (self == nullptr) return false;
  // The room was reserved, as nothing can be thrown through a kernel.
  if (self->operands_.size() < self->operands_.capacity()) self->operands_.emplace_back(address, operand);
  if (!self->waiting_.empty() && self->happens(self->order_.group_turns)) {
    Turn* const own = self->running_;
    self->waiting_.push_back(own);
    self->hand_over();
    own->acquire();
  }
  return self->happens(self->order_.item_turns);
}

}  // namespace refcl::oracle
