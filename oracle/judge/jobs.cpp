#include "oracle/judge/jobs.hpp"

#include <set>
#include <thread>

#include "support/host.hpp"

namespace refcl::oracle {
namespace {

constexpr std::size_t kLookAhead = 256;

// Judging a command takes many times its bytes.
constexpr std::uint64_t kShareOfMemory = 32;

}  // namespace

Jobs::Jobs(trace::Reader& reader, const Plan& plan, const Tolerance& tolerance)
    : reader_(reader), plan_(plan), tolerance_(tolerance), most_bytes_(host_share().memory / kShareOfMemory) {}

void Jobs::run(unsigned count, const std::function<void(const Judgement&)>& report) {
  if (count == 0) count = Devices::threads();
  std::vector<std::jthread> others;
  try {
    while (others.size() + 1 < std::min<std::uint64_t>(count, plan_.commands()))
      others.emplace_back([&] { work(report); });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer jobs will do
  }
  work(report);
  others.clear();
  if (failure_ || damage_) std::rethrow_exception(failure_ ? failure_ : damage_);
}

void Jobs::work(const std::function<void(const Judgement&)>& report) try {
  Judge judge(reader_, tolerance_, records_);
  std::unique_lock lock(mutex_);
  for (read_ahead(); !failure_ && !tasks_.empty(); read_ahead()) {
    if (Task& first = tasks_.front(); first.state == Task::State::examined || first.state == Task::State::put_off) {
      first.state = first.examination ? Task::State::concluding : Task::State::running;
      lock.unlock();
      const bool is_news = conclude(judge, first, report);
      lock.lock();
      if (is_news) forecast_.add(first.step, first.examination->usage);
      forecast_.forget(first.step.releases);
      tasks_.pop_front();
    } else if (Task* task = next_to_start()) {
      task->state = Task::State::running;
      running_bytes_ += task->step.command.bytes();
      lock.unlock();
      examine_early(judge, *task);
      lock.lock();
      running_bytes_ -= task->step.command.bytes();
      task->state = task->examination ? Task::State::examined : Task::State::put_off;
      if (task->examination) forecast_.add(task->step, task->examination->usage);
    } else {
      changed_.wait(lock);
      continue;
    }
    changed_.notify_all();
  }
} catch (...) {
  const std::scoped_lock lock(mutex_);
  if (!failure_) failure_ = std::current_exception();
  changed_.notify_all();
}

void Jobs::read_ahead() try {
  while (!is_at_end_ && tasks_.size() < kLookAhead) {
    std::optional<trace::Step> step = reader_.next();
    is_at_end_ = !step || !plan_.reaches(*step);
    if (!is_at_end_) tasks_.push_back({*std::move(step)});
  }
} catch (const trace::Damage&) {
  is_at_end_ = true;
  damage_ = std::current_exception();
}

// Bytes that have a value seldom lose it, so a command waits for earlier ones only where some are blank.
Jobs::Task* Jobs::next_to_start() {
  std::set<StorageId> in_flux;
  for (Task& task : tasks_) {
    if (task.state == Task::State::examined || task.state == Task::State::concluding) continue;
    const std::vector<trace::Block>& blocks = task.step.command.blocks;
    if (task.state == Task::State::waiting) {
      if (running_bytes_ != 0 && running_bytes_ + task.step.command.bytes() > most_bytes_) return nullptr;
      task.blank = forecast_.of(task.step);
      bool must_wait = false;
      for (std::size_t index = 0; index < blocks.size(); ++index)
        must_wait |= !task.blank[index].empty() && in_flux.contains({task.step.process, blocks[index].storage});
      if (!must_wait) return &task;
    }
    for (const trace::Block& block : blocks) {
      if (block.began_blank) in_flux.emplace(task.step.process, block.storage);
    }
  }
  return nullptr;
}

// A command gets another try in its turn if this throws or runs short, which the other jobs may have caused.
void Jobs::examine_early(Judge& judge, Task& task) try {
  const trace::Step& step = task.step;
  const bool may_run = plan_.wants(step) || plan_.needs_variables_of(step) || plan_.needs_usage_of(step, task.blank);
  const std::uint64_t shortages = Devices::shortages();
  if (may_run && judge.has_variables(step)) return;
  Examination examination = examine(judge, step, task.blank);
  if (Devices::shortages() == shortages) task.examination = std::move(examination);
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
}

Examination Jobs::examine(Judge& judge, const trace::Step& step, const std::vector<Runs>& blank) {
  if (plan_.wants(step)) {
    if (judge.has_variables(step)) return judge.examine(step, blank);
    if (std::optional<Examination> repeated = repeats_.find(step, blank)) return *std::move(repeated);
    Examination examination = judge.examine(step, blank);
    repeats_.add(step, blank, examination);
    return examination;
  }
  const trace::Command& command = step.command;
  if (command.obstacle.empty() && !command.is_launch()) return {.usage = usage_of_transfer(command, blank)};
  if (plan_.needs_usage_of(step, blank) || (plan_.needs_variables_of(step) && judge.has_variables(step)))
    return judge.examine(step, blank, false);
  return {.usage = std::vector<Usage>(blank.size())};
}

// Returns whether the task was examined only now.
bool Jobs::conclude(Judge& judge, Task& task, const std::function<void(const Judgement&)>& report) {
  const std::vector<Runs> blank = history_.blank_bytes(task.step);
  const bool is_news = !task.examination || blank != task.blank;
  if (is_news) task.examination = examine(judge, task.step, blank);
  std::vector<check::Finding> races = history_.add(task.step, task.examination->usage);
  if (plan_.wants(task.step)) report(task.examination->conclude(std::move(races)));
  return is_news;
}

std::pair<trace::Step, Reproducer> Jobs::reproduce() {
  Judge judge(reader_, tolerance_, records_);
  trace::Step step = reader_.next().value();
  for (; !plan_.wants(step); step = reader_.next().value())
    history_.add(step, examine(judge, step, history_.blank_bytes(step)).usage);
  Reproducer reproducer;
  Examination examination = judge.reproduce(step, history_.blank_bytes(step), reproducer);
  reproducer.judgement = examination.conclude(history_.add(step, examination.usage));
  return {std::move(step), std::move(reproducer)};
}

}  // namespace refcl::oracle
