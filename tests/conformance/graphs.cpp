// graphs COUNT [FIRST_SEED]: plays random event graphs on the driver, and compares statuses, order and data with
// graph_model.hpp. A failure, a crash or a hang names its seed, and `graphs 1 SEED` plays that graph alone.
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <deque>
#include <span>

#include "conformance/harness/harness.hpp"
#include "tests/conformance/graph_model.hpp"
#include "tests/conformance/numbers.hpp"

namespace refcl::conformance {
namespace {

using model::Node;
using model::Nodes;
using model::Operation;
using model::Reaction;

constexpr size_t kElements = 4;
constexpr cl_uint kUnread = 0xdeadbeef;
using Elements = std::array<cl_uint, kElements>;

// The driver may run the first within its enqueue, and must hand the second to a thread.
constexpr const char* kSource = R"(
    kernel void brief(global uint* from, global uint* to, uint n) {
      size_t i = get_global_id(0);
      to[i] = 3 * to[i] + from[i] + n;
    }
    kernel void looping(global uint* from, global uint* to, uint n) {
      size_t i = get_global_id(0);
      uint sum = from[i] + n;
      for (int round = 0; round < 3; ++round) sum += to[i];
      to[i] = sum;
    })";

struct NativeArguments {
  void* from;
  void* to;
  cl_uint number;
};

void CL_CALLBACK native_kernel(void* block) {
  const auto [from, to, number] = *static_cast<NativeArguments*>(block);
  for (size_t i = 0; i < kElements; ++i) {
    cl_uint& target = static_cast<cl_uint*>(to)[i];
    target = 3 * target + static_cast<const cl_uint*>(from)[i] + number;
  }
}

struct Stage {
  Session session;
  Program program = session.build(kSource);
  Kernel brief = kernel_of(program, "brief");
  Kernel looping = kernel_of(program, "looping");
};

std::atomic<size_t> current_seed = 0;

class Play {
 public:
  Play(const Stage& stage, size_t seed) : stage_(stage), seed_(seed), random_(seed), graph_(random_) {}

  void run() {
    for (const bool is_in_order : graph_.is_in_order) {
      queues_.push_back(stage_.session.new_queue(CL_QUEUE_PROFILING_ENABLE | (is_in_order ? 0 : kOutOfOrder)));
    }
    for (Memory& cell : cells_) cell = stage_.session.ints(kElements);
    while (count_ < graph_.nodes.size()) {
      add_node();
      release_what_is_not_needed();
      if (one_in(4)) set_a_user_event();
      if (one_in(6)) wait_for_what_can_finish();
    }
    for (Queue& queue : queues_) one_in(2) ? void(queue.release()) : flush(queue);
    for (Memory& cell : cells_) {
      if (one_in(4)) cell.release();
    }
    while (!unset_.empty()) {
      if (one_in(2)) wait_for_what_can_finish();
      set_a_user_event();
    }
    wait_for_all();
    check_order();
    check_data();
  }

 private:
  // One registration of a completion callback.
  struct Ticket {
    Play* play;
    size_t node;
    Reaction reaction;
    Event to_set;
    cl_int setting;
    bool was_punched = false;
  };

  bool one_in(size_t count) { return random_() % count == 0; }

  void require(bool holds, size_t node, std::string_view otherwise) const {
    expect(holds, "seed {}: node {} {}", seed_, node, otherwise);
  }

  void require_status(size_t node, cl_int status) const {
    expect(graph_.nodes[node].status.contains(status), "seed {}: node {} ended with {}", seed_, node, status);
  }

  void add_node() {
    const size_t index = count_++;
    const Node& node = graph_.nodes[index];
    host_[index].fill(node.operation == Operation::write ? node.number : kUnread);
    events_[index] = node.operation == Operation::user_event ? stage_.session.user_event() : enqueue(node, index);
    if (!node.is_released_early) {
      CHECK(clRetainEvent(events_[index]));
      kept_[index] = Event(events_[index].get());
    }
    if (node.callback || node.is_released_early) register_callback(index, node.callback.value_or(Reaction::nothing));
    if (node.setter) {
      CHECK(clRetainEvent(events_[index]));
      register_callback(*node.setter, Reaction::nothing, Event(events_[index].get()), node.setting);
    } else if (node.operation == Operation::user_event) {
      unset_.push_back(index);
    }
  }

  Event enqueue(const Node& node, size_t index) {
    cl_command_queue queue = queues_[node.queue];
    const Memory& from = cells_[node.from];
    const Memory& to = cells_[node.to];
    WaitList after;
    for (const size_t listed : node.wait_list) after.events.push_back(events_[listed]);
    Event event;
    switch (node.operation) {
      case Operation::barrier: return barrier(queue, after);
      case Operation::fill: return fill(queue, to, static_cast<int>(node.number), after);
      case Operation::copy: return copy(queue, from, to, after);
      case Operation::read: return start_read(queue, from, host_[index].data(), after);
      case Operation::write:
        CHECK(clEnqueueWriteBuffer(queue, to, CL_FALSE, 0, sizeof(Elements), host_[index].data(), after.size(),
                                   after.data(), event.receive()));
        return event;
      case Operation::brief_kernel:
      case Operation::looping_kernel: {
        cl_kernel kernel = node.operation == Operation::brief_kernel ? stage_.brief : stage_.looping;
        set_arguments(kernel, from, to, node.number);
        return launch(queue, kernel, {kElements, size_t{1} << node.number % 3}, after);
      }
      case Operation::native: {
        NativeArguments arguments = {nullptr, nullptr, node.number};
        const std::array<cl_mem, 2> buffers = {from, to};
        std::array<const void*, 2> places = {&arguments.from, &arguments.to};
        CHECK(clEnqueueNativeKernel(queue, native_kernel, &arguments, sizeof arguments, 2, buffers.data(),
                                    places.data(), after.size(), after.data(), event.receive()));
        return event;
      }
      default: return marker(queue, after);
    }
  }

  void register_callback(size_t node, Reaction reaction, Event to_set = {}, cl_int setting = CL_COMPLETE) {
    tickets_.push_back({this, node, reaction, std::move(to_set), setting});
    CHECK(clSetEventCallback(events_[node], CL_COMPLETE, call_back, &tickets_.back()));
  }

  static void CL_CALLBACK call_back(cl_event event, cl_int status, void* data) {
    Ticket& ticket = *static_cast<Ticket*>(data);
    Play& play = *ticket.play;
    play.require_status(ticket.node, status);
    play.require(status_of(event) == status, ticket.node, "has another status than its callback was given");
    play.require_earlier_finished(ticket.node);
    const Reaction reaction = std::exchange(ticket.reaction, Reaction::nothing);
    if (reaction == Reaction::register_again) return CHECK(clSetEventCallback(event, CL_COMPLETE, call_back, data));
    if (reaction == Reaction::enqueue_and_wait) {
      const Event follower = marker(play.stage_.session.queue, {event});
      clWaitForEvents(1, follower.address());
      play.require(status_of(follower) == status, ticket.node, "did not pass its status on within a callback");
    }
    if (ticket.to_set != nullptr) settle(ticket.to_set, ticket.setting);
    ticket.to_set.release();
    play.require(!std::exchange(ticket.was_punched, true), ticket.node, "had a callback run twice");
    play.called_.raise();
  }

  void require_earlier_finished(size_t node) const {
    for (size_t i = 0; i < node; ++i) {
      if (!graph_.nodes[node].earlier[i] || kept_[i] == nullptr) continue;
      expect(status_of(kept_[i]) <= CL_COMPLETE, "seed {}: node {} finished before node {}", seed_, node, i);
    }
  }

  void release_what_is_not_needed() {
    Nodes needed;
    for (const size_t index : unset_) needed.set(index);
    for (const Node& later : std::span(graph_.nodes).subspan(count_)) {
      for (const size_t listed : later.wait_list) needed.set(listed);
      if (later.setter) needed.set(*later.setter);
    }
    for (size_t i = 0; i < count_; ++i) {
      if (!needed[i]) events_[i].release();
    }
  }

  void set_a_user_event() {
    if (unset_.empty()) return;
    std::swap(unset_[random_() % unset_.size()], unset_.back());
    const size_t index = unset_.back();
    unset_.pop_back();
    set_.set(index);
    settle(events_[index], graph_.nodes[index].setting);
  }

  void await(size_t node) const {
    const cl_int code = clWaitForEvents(1, kept_[node].address());
    require(code == (graph_.nodes[node].succeeds() ? CL_SUCCESS : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST), node,
            "gave its waiter the wrong code");
    require_status(node, status_of(kept_[node]));
  }

  // What is not blocked must finish, and what is blocked must not start.
  void wait_for_what_can_finish() {
    for (const Queue& queue : queues_) {
      if (queue != nullptr) flush(queue);
    }
    const Nodes able = graph_.able_to_finish(count_, set_);
    for (size_t i = count_; i-- > 0;) {
      if (kept_[i] == nullptr || !able[i] || one_in(2)) continue;
      await(i);
      require_earlier_finished(i);
    }
    for (size_t i = 0; i < count_; ++i) {
      if (kept_[i] != nullptr && !able[i]) require(status_of(kept_[i]) > CL_RUNNING, i, "started although blocked");
    }
  }

  void wait_for_all() {
    for (const Queue& queue : queues_) {
      if (queue != nullptr) finish(queue);
    }
    for (size_t i = 0; i < count_; ++i) {
      if (kept_[i] != nullptr) await(i);
    }
    called_.wait("waiting for a graph's callbacks", tickets_.size());
  }

  void check_order() const {
    std::array<Times, model::kMaxNodes> times = {};
    for (size_t i = 0; i < count_; ++i) {
      const Node& node = graph_.nodes[i];
      if (kept_[i] == nullptr || !node.succeeds() || node.operation == Operation::user_event) continue;
      times[i] = times_of(stage_.session, kept_[i]);
      require(times[i][0] != 0 && std::ranges::is_sorted(times[i]), i, "has times that are out of order");
      for (size_t j = 0; j < i; ++j) {
        expect(!node.earlier[j] || times[j][3] <= times[i][2], "seed {}: node {} began before {} ended", seed_, i, j);
      }
    }
  }

  void check_data() const {
    for (size_t i = 0; i < count_; ++i) {
      const Node& node = graph_.nodes[i];
      if (node.operation != Operation::read) continue;
      require(std::ranges::count(host_[i], node.succeeds() ? node.value_read : kUnread) == kElements, i,
              "read wrongly");
    }
    for (size_t cell = 0; cell < model::kCells; ++cell) {
      if (cells_[cell] == nullptr) continue;
      const std::vector<cl_uint> values = read<cl_uint>(stage_.session.queue, cells_[cell]);
      expect(std::ranges::count(values, graph_.cells[cell]) == kElements, "seed {}: buffer {} holds {}, not {}", seed_,
             cell, values.front(), graph_.cells[cell]);
    }
  }

  const Stage& stage_;
  const size_t seed_;
  std::mt19937 random_;
  const model::Graph graph_;

  size_t count_ = 0;  // of the nodes that have been added
  std::vector<Queue> queues_;
  std::array<Memory, model::kCells> cells_;
  std::array<Elements, model::kMaxNodes> host_;
  std::array<Event, model::kMaxNodes> events_;  // for as long as a later node needs them
  std::array<Event, model::kMaxNodes> kept_;    // to the end, unless they are released early
  std::vector<size_t> unset_;
  Nodes set_;
  std::deque<Ticket> tickets_;
  Signal called_;
};

void name_the_seed(int signal) {
  std::array<char, 64> text = {};
  const char* end =
      fmt::format_to(text.data(), "seed {}: {}\n", current_seed.load(), signal == SIGALRM ? "hang" : "crash");
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), end - text.data());
  _exit(kFailedStatus);
}

}  // namespace
}  // namespace refcl::conformance

int main(int argc, char** argv) {
  using namespace refcl::conformance;
  constexpr unsigned kSecondsToHang = 120;
  const auto [count, first] = read_numbers<2>(argc, argv, "graphs COUNT [FIRST_SEED]", {0, 0});
  for (const int signal : {SIGALRM, SIGSEGV, SIGABRT}) std::signal(signal, name_the_seed);
  const Stage stage;
  for (size_t seed = first; seed < first + count; ++seed) {
    current_seed = seed;
    alarm(kSecondsToHang);
    Play(stage, seed).run();
  }
  fmt::print("{} graphs agree with the model\n", count);
  return conclude();
}
