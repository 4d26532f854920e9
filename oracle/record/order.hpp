// The order that the application gives its commands. It decides when each may run, and goes into the trace.
#pragma once

#include <algorithm>
#include <bitset>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "oracle/trace/model.hpp"

namespace refcl::record {

// Which commands of the trace are known to have finished at some point of the program. All but the latest count as
// such.
class Clock {
 public:
  void merge(const Clock& other) {
    const std::uint64_t count = std::max(count_, other.count_);
    unknown_ = at(count) & other.at(count);
    count_ = count;
  }

  // The command that the trace has after `count` others is known from now on. Returns its Start::unordered.
  std::string pass(std::uint64_t count) {
    const Bits unknown = at(count);
    std::string bytes;
    for (std::size_t bit = 0; bit < unknown.size() && unknown.any(); ++bit) {
      if (!unknown[bit]) continue;
      bytes.resize(bit / 8 + 1);
      bytes.back() = static_cast<char>(bytes.back() | 1 << bit % 8);
    }
    unknown_ = unknown << 1;
    count_ = count + 1;
    return bytes;
  }

 private:
  using Bits = std::bitset<trace::kOrderWindow>;

  Bits at(std::uint64_t count) const { return ~(~unknown_ << (count - count_)); }

  std::uint64_t count_ = 0;
  Bits unknown_;  // bit k stands for command count_ - 1 - k
};

struct Node;
using NodeRef = std::shared_ptr<Node>;

// A command or a user event.
struct Node {
  Clock clock;
  bool is_done = false;
  bool has_failed = false;
  bool follows_all = false;  // of its queue
  std::size_t blockers = 0;
  std::vector<NodeRef> successors;
  std::function<void()> run;  // while it is held back
};

// The commands that a blocking free waits for. One node stands for all that have finished.
struct Users {
  void add(const NodeRef& node) {
    std::erase_if(nodes, [&](const NodeRef& user) {
      if (user->is_done) finished.clock.merge(user->clock);
      return user->is_done;
    });
    nodes.push_back(node);
  }

  std::vector<NodeRef> nodes;
  Node finished = {.clock = {}, .is_done = true, .successors = {}, .run = nullptr};
};

struct QueueOrder {
  NodeRef barrier;  // which every later command follows: in an in-order queue, the last command
  std::list<NodeRef> unfinished;
  Clock finished;
};

}  // namespace refcl::record
