#include "runtime/check/host/happens_before.hpp"

#include <algorithm>

#include "runtime/core/graph/queue.hpp"

namespace refcl::check {
namespace {

// Sweeping a list each time that it has doubled costs a constant for each element.
std::size_t next_sweep_after(std::size_t size) { return 2 * size + 16; }

struct EventStep {
  StepRef step = std::make_shared<Step>();
};

}  // namespace

// Unlike the queue's own list, this remembers commands that have finished, until the host has learnt of it.
struct HappensBefore::QueueSteps {
  std::vector<StepRef> last;
  StepRef barrier;
  std::size_t next_sweep = 0;
};

const StepRef& HappensBefore::step_of(const Event& event) { return event.attachments().get<EventStep>().step; }

std::vector<StepRef> HappensBefore::last_steps(const Queue& queue) {
  return queue.attachments().get<QueueSteps>().last;
}

// One step that follows the finished commands stands for them all, so the list stays short if the host never waits.
void HappensBefore::sweep(QueueSteps& queue) {
  const StepRef finished = std::make_shared<Step>();
  std::erase_if(queue.last, [&](const StepRef& old) {
    if (old->has_finished_ && old->learnt_[Step::kSynchronized] == kNever) finished->predecessors_.push_back(old);
    return old->has_finished_;
  });
  queue.next_sweep = next_sweep_after(queue.last.size());
  if (finished->predecessors_.empty()) return;
  start(finished);
  finished->has_finished_ = true;
  queue.last.push_back(finished);
  queue.next_sweep += finished->clock_->size() / 2;
}

const StepRef& HappensBefore::enqueue(const Submission& submission) {
  const StepRef& step = step_of(submission.event);
  step->enqueued_ = step->horizon_ = ++now_;
  unfinished_.insert(step->enqueued_);

  auto& queue = submission.event.queue()->attachments().get<QueueSteps>();
  if (submission.follows_all_earlier) {
    step->predecessors_ = std::exchange(queue.last, {});
  } else if (queue.barrier) {
    step->predecessors_.push_back(queue.barrier);
  }
  if (queue.last.size() >= queue.next_sweep) sweep(queue);
  queue.last.push_back(step);
  if (submission.event.type() == CL_COMMAND_BARRIER) queue.barrier = step;

  for (const Ref<Event>& event : submission.wait_list) step->predecessors_.push_back(step_of(*event));
  for (const StepRef& predecessor : step->predecessors_) {
    const bool is_user_event = predecessor->enqueued_ == 0;
    if (predecessor->has_finished_ || (!is_user_event && predecessor->blockers_ == 0)) continue;
    predecessor->blocked_.push_back(step);
    ++step->blockers_;
  }
  return step;
}

void HappensBefore::announce_if_unblocked(const StepRef& step) {
  if (step->blockers_ != 0) return;
  for (std::vector<StepRef> unblocked = {step}; !unblocked.empty();) {
    const StepRef next = std::move(unblocked.back());
    unblocked.pop_back();
    for (const auto& action : std::exchange(next->when_unblocked, {})) action();
    for (const std::weak_ptr<Step>& entry : std::exchange(next->blocked_, {})) {
      const StepRef blocked = entry.lock();
      if (!blocked || blocked->blockers_ == 0) continue;
      if (--blocked->blockers_ == 0) unblocked.push_back(blocked);
    }
  }
}

void HappensBefore::settle(const UserEvent& event) {
  const StepRef& step = step_of(event);
  step->horizon_ = ++now_;
  step->has_finished_ = true;
  announce_if_unblocked(step);
}

// To keep clocks small, chains are left out that the host had learnt by the step's horizon, or that nobody can ask
// about.
Step::Clock HappensBefore::merge_clocks(const Step& step) {
  Step::Clock clock;
  const auto merge = [&](const std::shared_ptr<Step::Chain>& chain, std::uint64_t length) {
    if (chain->live_steps == 0 || chain->was_synchronized(length, step.horizon_)) return;
    std::uint64_t& known = clock[chain];
    known = std::max(known, length);
  };
  for (const StepRef& predecessor : step.predecessors_) {
    if (predecessor->learnt_[Step::kSynchronized] < step.horizon_) continue;  // and so was all in its clock
    merge(predecessor->chain_, predecessor->position_);
    for (const auto& [chain, length] : *predecessor->clock_) merge(chain, length);
  }
  return clock;
}

void HappensBefore::place(const StepRef& step, std::shared_ptr<Step::Chain> chain) {
  step->position_ = ++chain->length;
  ++chain->live_steps;
  if (chain->unlearnt[Step::kSynchronized].size() >= chain->next_sweep) {
    for (auto& steps : chain->unlearnt)
      std::erase_if(steps, [](const std::weak_ptr<Step>& old) { return old.expired(); });
    chain->next_sweep = next_sweep_after(chain->unlearnt[Step::kSynchronized].size());
  }
  for (auto& steps : chain->unlearnt) steps.push_back(step);
  step->chain_ = std::move(chain);
}

void HappensBefore::start(const StepRef& step) {
  // A terminated command has not waited for all of its wait list. A user event brings only its horizon.
  std::vector<StepRef>& predecessors = step->predecessors_;
  std::erase_if(predecessors, [](const StepRef& predecessor) { return !predecessor->has_finished_; });
  for (const StepRef& predecessor : predecessors) step->horizon_ = std::max(step->horizon_, predecessor->horizon_);
  std::erase_if(predecessors, [](const StepRef& predecessor) { return !predecessor->chain_; });

  if (predecessors.size() == 1 && predecessors[0]->position_ == predecessors[0]->chain_->length) {
    // The clock is dropped once the host has learnt all of it, or one long wait list would slow every later wait.
    const Step& last = *predecessors[0];
    const bool is_spent =
        !last.clock_->empty() && last.chain_->was_synchronized(last.chain_->clock_since, step->horizon_);
    step->clock_ = is_spent ? std::make_shared<const Step::Clock>() : last.clock_;
    place(step, last.chain_);
  } else {
    // Going on with a chain whose last step precedes this one keeps their number at the graph's width.
    Step::Clock clock = merge_clocks(*step);
    const auto whole =
        std::ranges::find_if(clock, [](const auto& entry) { return entry.first->length == entry.second; });
    place(step, whole != clock.end() ? clock.extract(whole).key() : std::make_shared<Step::Chain>());
    step->clock_ = std::make_shared<const Step::Clock>(std::move(clock));
    step->chain_->clock_since = step->position_;
  }
  predecessors = std::vector<StepRef>();
}

void HappensBefore::finish(Step& step) {
  step.has_finished_ = true;
  unfinished_.erase(step.enqueued_);
}

void HappensBefore::learn_chain(Step::Chain& chain, std::uint64_t length, std::size_t level) {
  if (level == Step::kSynchronized && length > chain.synchronized_length) {
    chain.synchronized_length = length;
    chain.synchronized_at = now_;
  }
  for (auto& unlearnt = chain.unlearnt[level]; !unlearnt.empty(); unlearnt.pop_front()) {
    const StepRef step = unlearnt.front().lock();
    if (!step) continue;
    if (step->position_ > length) break;
    step->learnt_[level] = now_;
    for (const auto& action : std::exchange(step->when_known, {})) action();
  }
}

void HappensBefore::learn(Step& step, bool has_finished, Observer::Knowledge how) {
  const std::size_t first_level = how == Observer::Knowledge::synchronized ? Step::kSynchronized : Step::kPolled;
  if (!step.chain_ || step.learnt_[first_level] != kNever) return;
  ++now_;
  for (std::size_t level = first_level; level <= Step::kPolled; ++level) {
    for (const auto& [chain, length] : *step.clock_) learn_chain(*chain, length, level);
    learn_chain(*step.chain_, has_finished ? step.position_ : step.position_ - 1, level);
  }
}

void HappensBefore::release(Step& step) {
  step.released_ = ++now_;
  learn(step, false, Observer::Knowledge::synchronized);
}

HappensBefore::Order HappensBefore::order(const Step& earlier, const Step& later) {
  const auto entry = later.clock_->find(earlier.chain_);
  const bool in_graph =
      earlier.chain_ == later.chain_ || (entry != later.clock_->end() && entry->second >= earlier.position_);
  if (in_graph || earlier.learnt_[Step::kSynchronized] < later.horizon_) return Order::guaranteed;
  return earlier.learnt_[Step::kPolled] < later.horizon_ ? Order::by_status_query : Order::none;
}

bool HappensBefore::precedes_all(const Step& step, Order at_least) const {
  const Time learnt = step.learnt_[at_least == Order::guaranteed ? Step::kSynchronized : Step::kPolled];
  return learnt < (unfinished_.empty() ? kNever : *unfinished_.begin());
}

}  // namespace refcl::check
