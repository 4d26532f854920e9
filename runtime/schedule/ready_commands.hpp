// The commands that could start, for the schedules that run one at a time. The lowest rank goes first.
#pragma once

#include <compare>
#include <cstdint>
#include <map>

#include "runtime/core/graph/command_event.hpp"

namespace refcl {

struct Rank {
  std::uint64_t priority = 0;
  std::uint64_t number = 0;  // in the order of enqueueing

  auto operator<=>(const Rank&) const = default;
};

class ReadyCommands {
 public:
  // In the enqueue, so that the rank does not depend on when the command becomes ready.
  void assign_rank(const CommandEvent& event, std::uint64_t priority) {
    event.attachments().get<Rank>() = {priority, ++enqueued_};
  }

  std::uint64_t enqueued() const { return enqueued_; }
  bool empty() const { return ready_.empty(); }

  void add(CommandEvent& event) { ready_.emplace(event.attachments().get<Rank>(), &event); }
  CommandEvent& take_first() { return *ready_.extract(ready_.begin()).mapped(); }

 private:
  std::uint64_t enqueued_ = 0;
  std::multimap<Rank, CommandEvent*> ready_;  // their queues hold them
};

}  // namespace refcl
