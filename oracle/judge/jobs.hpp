// Judges the commands of a trace side by side, and gives the verdicts that it would give one command at a time.
//
// A command needs one thing of those before it: which of its bytes they have left blank. A job takes that from a
// forecast, which has all commands that have been examined so far. When the command's turn comes, the history has the
// truth. If that is different, the command is examined again.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>

#include "oracle/judge/judge.hpp"
#include "oracle/judge/plan.hpp"
#include "oracle/judge/repeats.hpp"

namespace refcl::oracle {

class Jobs {
 public:
  Jobs(trace::Reader& reader, const Plan& plan, const Tolerance& tolerance);

  // `report` gets the wanted commands in their order, from one thread at a time. A `count` of 0 gives a job for each of
  // refcl's threads. What goes wrong with a command is thrown after all before it have been reported.
  void run(unsigned count, const std::function<void(const Judgement&)>& report);

  // In place of that, for a plan that wants one command. Throws trace::Obstacle.
  std::pair<trace::Step, Reproducer> reproduce();

 private:
  struct Task {
    // One that is put off is examined in its turn. Only its job touches the examination of one that is under way.
    enum class State { waiting, running, put_off, examined, concluding };

    trace::Step step;
    State state = State::waiting;
    std::vector<Runs> blank = {};
    std::optional<Examination> examination = {};
  };

  void work(const std::function<void(const Judgement&)>& report);
  void read_ahead();
  Task* next_to_start();
  void examine_early(Judge& judge, Task& task);
  Examination examine(Judge& judge, const trace::Step& step, const std::vector<Runs>& blank);
  bool conclude(Judge& judge, Task& task, const std::function<void(const Judgement&)>& report);

  trace::Reader& reader_;
  const Plan& plan_;
  const Tolerance tolerance_;
  const std::uint64_t most_bytes_;  // of the commands that are examined at once
  KernelRecords records_;
  Repeats repeats_;
  History history_;  // for the job that is concluding

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> tasks_;
  BlankBytes forecast_;
  std::uint64_t running_bytes_ = 0;
  bool is_at_end_ = false;
  std::exception_ptr damage_;   // that ended the reading
  std::exception_ptr failure_;  // that ends all jobs
};

}  // namespace refcl::oracle
