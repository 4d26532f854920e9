// Keeps the unfinished part of the task graph, and what each thread is in the middle of, to explain a hang.
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <memory>
#include <set>
#include <thread>

#include "runtime/check/report/call_stack.hpp"
#include "runtime/core/commands/command_names.hpp"
#include "runtime/core/context/activity.hpp"
#include "runtime/core/graph/queue.hpp"
#include "runtime/exec/thread.hpp"
#include "runtime/watch/watchers.hpp"
#include "support/exit_status.hpp"
#include "support/findings/demangle.hpp"
#include "support/findings/finding_text.hpp"
#include "support/journal.hpp"
#include "support/log.hpp"
#include "support/sanitizers.hpp"

namespace refcl {
namespace {

constexpr std::size_t kMostLines = 12;  // of one chain of commands

struct Node;
using NodeRef = std::shared_ptr<Node>;

struct Node {
  std::string name;
  check::CallStack stack;
  const CommandEvent* command = nullptr;  // null for a user event; valid until it has finished
  std::uint64_t number = 0;
  bool follows_all_earlier = false;
  bool has_finished = false;
  std::vector<NodeRef> wait_list = {};
};

const NodeRef& node_of(const Event& event) { return event.attachments().get<NodeRef>(std::make_shared<Node>()); }

std::string lines_of(const check::CallStack& stack) {
  std::string text;
  for (const check::Frame& frame : stack.frames()) text += fmt::format("\n        {}", check::to_text(frame));
  return text;
}

class Graph {
 public:
  void add(const Submission& submission, check::CallStack stack) {
    const NodeRef& node = node_of(submission.event);
    *node = {name_of(submission.event.type(), submission.command), std::move(stack), &submission.event, ++enqueued_,
             submission.follows_all_earlier};
    for (const Ref<Event>& event : submission.wait_list) node->wait_list.push_back(node_of(*event));
    queues_[submission.event.queue()].emplace(node->number, node);
  }

  void finish(const Event& event) {
    Node& node = *node_of(event);
    node.has_finished = true;
    node.wait_list.clear();
    const auto queue = queues_.find(event.queue());
    if (queue != queues_.end() && queue->second.erase(node.number) != 0 && queue->second.empty()) queues_.erase(queue);
  }

  // The chain from a node down to one that waits for no other. Empty if that root has been shown and `only_new`.
  std::string explain(const Node& start, bool only_new) {
    std::vector<const Node*> chain = {&start};
    while (const Node* next = blocker_of(*chain.back())) chain.push_back(next);
    if (!shown_roots_.insert(chain.back()).second && only_new) return "";
    std::string text;
    for (std::size_t i = 0; i + 1 < chain.size(); ++i) {
      const std::size_t left = chain.size() - i;
      if (i < kMostLines / 2 || left <= kMostLines / 2)
        text += fmt::format("\n    {}, which waits for", chain[i]->name);
      if (i == kMostLines / 2 && left > kMostLines / 2)
        text += fmt::format("\n    {} more commands, which wait for", left - kMostLines / 2);
    }
    return fmt::format("{}\n    {}{}", text, describe_root(*chain.back()), lines_of(chain.back()->stack));
  }

  std::string explain_the_rest() {
    std::string text;
    for (const auto& [queue, nodes] : queues_) {
      const std::string chain = explain(*nodes.rbegin()->second, true);
      if (!chain.empty())
        text += fmt::format("\n  a queue has {} unfinished commands, the last of which is{}", nodes.size(), chain);
    }
    return text;
  }

 private:
  const Node* blocker_of(const Node& node) const {
    if (node.command == nullptr || node.has_finished || node.command->status() != CL_SUBMITTED) return nullptr;
    for (const NodeRef& listed : node.wait_list) {
      if (!listed->has_finished) return listed.get();
    }
    const auto& nodes = queues_.at(node.command->queue());
    for (auto earlier = std::make_reverse_iterator(nodes.find(node.number)); earlier != nodes.rend(); ++earlier) {
      if (node.follows_all_earlier || earlier->second->command->type() == CL_COMMAND_BARRIER)
        return earlier->second.get();
    }
    return nullptr;
  }

  static std::string describe_root(const Node& node) {
    if (node.has_finished) return "an event that has just finished";
    if (node.command == nullptr) return "a user event that nobody has set; it was created at";
    const cl_int status = node.command->status();
    const std::string_view state = status == CL_QUEUED    ? "is in a queue that was never flushed"
                                   : status == CL_RUNNING ? "is still running"
                                                          : "is ready, but all threads are busy";
    return fmt::format("{}, which {}; it was enqueued at", node.name, state);
  }

  std::uint64_t enqueued_ = 0;
  std::map<const Queue*, std::map<std::uint64_t, NodeRef>> queues_;
  std::set<const Node*> shown_roots_;
};

class HangWatch final : public Observer {
 public:
  HangWatch(std::chrono::steady_clock::time_point deadline, double seconds) {
    start_thread("refcl-timeout", [=, this] {
      std::this_thread::sleep_until(deadline);
      // These come first, since reading a large program's debug information for the stacks takes seconds.
      tell_command(kHangJournalVariable, {JournalEvent::Kind::hang_found});
      print_message(fmt::format("timeout after {} s", seconds));
      // The lock is never released, so that nothing moves between the explanation and the end.
      state_.with_lock([&](State& state) {
        std::fprintf(stderr, "%s\n", check::with_demangled_names(explain(state)).c_str());
        if (ftrylockfile(stdout) == 0) std::fflush(stdout);
        tell_command(kHangJournalVariable, {JournalEvent::Kind::hang_explained});
        const sanitizers::ApplicationCode leaving;  // ThreadSanitizer refuses to end while it ignores a thread
        _exit(kTimedOut);
      });
    });
  }

  void published(Object& object) override {
    const auto* event = dynamic_cast<const UserEvent*>(&object);
    if (event != nullptr) node_of(*event)->stack = check::CallStack::capture();
  }

  void enqueued(const Submission& submission) override {
    check::CallStack stack = check::CallStack::capture();
    state_.with_lock([&](State& state) { state.graph.add(submission, std::move(stack)); });
  }

  void settled(UserEvent& event) override {
    state_.with_lock([&](State& state) { state.graph.finish(event); });
  }

  void finishing(CommandEvent& event, const Command* /*command*/, cl_int /*status*/) override {
    state_.with_lock([&](State& state) { state.graph.finish(event); });
  }

  void began(const Activity& activity) override {
    check::CallStack stack =
        activity.kind == Activity::Kind::callback ? check::CallStack() : check::CallStack::capture();
    state_.with_lock([&](State& state) { state.activities.emplace(&activity, Thread{gettid(), std::move(stack)}); });
  }

  void ended(const Activity& activity) override {
    state_.with_lock([&](State& state) { state.activities.erase(&activity); });
  }

 private:
  struct Thread {
    pid_t id;
    check::CallStack stack;
  };

  struct State {
    Graph graph;
    std::map<const Activity*, Thread> activities;
  };

  // The indented lines under the heading.
  static std::string explain(State& state) {
    std::string text;
    for (const auto& [activity, thread] : state.activities) {
      const double seconds = static_cast<double>(now_nanoseconds() - activity->start) / 1e9;
      switch (activity->kind) {
        case Activity::Kind::wait:
          text += fmt::format("\n  thread {} has waited {:.1f} s at{}\n  for{}", thread.id, seconds,
                              lines_of(thread.stack), state.graph.explain(*node_of(*activity->event), false));
          break;
        case Activity::Kind::callback:
          text += fmt::format("\n  thread {} is in a callback that has not returned for {:.1f} s: {}", thread.id,
                              seconds, activity->name);
          if (activity->event != nullptr && activity->event->queue() != nullptr)
            text += " of " + node_of(*activity->event)->name;
          break;
        case Activity::Kind::build:
          text += fmt::format("\n  thread {} has been in the compiler for {:.1f} s at{}", thread.id, seconds,
                              lines_of(thread.stack));
          break;
      }
    }
    text += state.graph.explain_the_rest();
    return text.empty() ? "  no command is unfinished, and no thread is in refcl" : text.substr(1);
  }

  Guarded<State> state_;
};

}  // namespace

Observer& start_hang_watch(std::chrono::steady_clock::time_point deadline, double seconds) {
  return *std::make_unique<HangWatch>(deadline, seconds).release();
}

}  // namespace refcl
