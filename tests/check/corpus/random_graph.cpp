// Random commands on three queues, seeded by AMOUNT, with the order between them worked out here by brute force.
// The twin adds an event only where two fills of one buffer would otherwise race. The bug leaves one such event out.
#include <bitset>
#include <cstdlib>
#include <utility>

#include "application.hpp"

namespace {

constexpr int kCommands = 600;
constexpr int kBuffers = 24;
using Commands = std::bitset<kCommands>;

struct Queue {
  cl_command_queue handle;
  bool is_in_order;
  Commands all = {};
  Commands before_next = {};
};

struct Command {
  cl_event event = nullptr;
  Commands with_earlier;
};

int below(int limit) { return static_cast<int>(lrand48() % limit); }

}  // namespace

PAIR(random_graph) {
  srand48(amount);
  Queue queues[3] = {{queue, true}, {out_of_order_queue(), false}, {out_of_order_queue(), false}};
  static Command commands[kCommands];
  cl_mem buffers[kBuffers];
  int last_fills[kBuffers];
  for (int i = 0; i < kBuffers; ++i) {
    buffers[i] = new_buffer();
    last_fills[i] = -1;
  }
  Commands known;
  bool may_race = bug;

  for (int i = 0; i < kCommands; ++i) {
    Queue& on = queues[below(3)];
    Commands earlier = known | on.before_next;
    const auto after = [&](int other) -> cl_event {
      if (other < 0 || commands[other].event == nullptr) return nullptr;
      earlier |= commands[other].with_earlier;
      return commands[other].event;
    };
    cl_event some = after(i > 0 && below(3) == 0 ? i - 1 - below(i < 9 ? i : 9) : -1);
    const int choice = below(40);
    if (choice < 2) {
      if (some == nullptr) earlier |= on.all;
      commands[i].event = choice == 0 ? barrier(on.handle, {some}) : marker(on.handle, {some});
    } else {
      const int buffer = below(kBuffers);
      const int last = last_fills[buffer];
      const bool would_race = last >= 0 && !earlier[last];
      const bool races = would_race && may_race && i > kCommands / 2;
      if (races) may_race = false;
      commands[i].event = fill(on.handle, buffers[buffer], i, {some, would_race && !races ? after(last) : nullptr});
      last_fills[buffer] = i;
      if (last >= 0) ok(clReleaseEvent(take(std::exchange(commands[last].event, nullptr))));
    }
    commands[i].with_earlier = earlier.set(i);
    on.all |= earlier;
    if (on.is_in_order || choice == 0) on.before_next = earlier;

    if (below(50) == 0) {
      wait(commands[i].event);
      known |= earlier;
    }
    if (below(150) == 0) {
      ok(clFinish(on.handle));
      known |= on.all;
    }
  }
}
