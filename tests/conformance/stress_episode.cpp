#include "tests/conformance/stress_episode.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <fstream>

namespace refcl::conformance {
namespace {

constexpr size_t kElements = 16;
constexpr int kConstant = 77;

// No episode can deadlock another on the shared queues: a thread never blocks while it has a gate to settle, and a
// callback that settles one belongs to a command that was enqueued before the gate existed.
class Episode {
 public:
  Episode(Stage& stage, std::mt19937& random) : stage_(stage), random_(random) {}

  size_t play() {
    if (one_in(4)) own_queue_ = stage_.session.new_queue(one_in(2) ? kOutOfOrder : 0);
    buffer_ = new_buffer();
    last_ = fill(next_queue(), buffer_, static_cast<int>(value_));
    flush(queue_);
    for (size_t steps = 4 + below(60); steps > 0; --steps) {
      add_command();
      if (one_in(4)) add_callback();
      if (one_in(3)) release_something();
    }
    own_queue_.release();
    std::ranges::shuffle(gates_, random_);
    for (const auto& [gate, status] : gates_) settle(gate, status);
    check_outcome();

    buffer_.release();
    buffers_.clear();
    called_.wait("waiting for an episode's callbacks", tickets_.size());
    for (const Ticket& ticket : tickets_) expect_equal(ticket.calls.load(), 1, "the number of calls of a callback");
    return commands_ + commands_of_callbacks_;
  }

 private:
  enum class Action { query, register_again, enqueue, block, open_gate, none };

  // One registration of a callback.
  struct Ticket {
    Episode* episode;
    Action action;
    cl_int expected_status;
    Event gate;  // for open_gate
    std::atomic<int> calls = 0;
  };

  size_t below(size_t bound) { return random_() % bound; }
  bool one_in(size_t count) { return below(count) == 0; }
  bool is_doomed() const { return survivor_ != nullptr; }

  template <class Object>
  static Object share(const Object& object, cl_int (*retain)(decltype(object.get()))) {
    CHECK(retain(object));
    return Object(object.get());
  }

  cl_command_queue next_queue() {
    ++commands_;
    if (queue_ == nullptr || one_in(3)) {
      queue_ = own_queue_ != nullptr && one_in(2) ? own_queue_ : stage_.queues[below(stage_.queues.size())];
    }
    return queue_;
  }

  Ticket& new_ticket(Action action, cl_int status) {
    Ticket& ticket = tickets_.emplace_back();
    ticket.episode = this;
    ticket.action = action;
    ticket.expected_status = status;
    return ticket;
  }

  Memory new_buffer() {
    Memory buffer = stage_.session.buffer(kElements * sizeof(int));
    const auto destroyed = [](cl_mem, void* ticket) { punch(*static_cast<Ticket*>(ticket)); };
    CHECK(clSetMemObjectDestructorCallback(buffer, destroyed, &new_ticket(Action::none, 0)));
    return buffer;
  }

  // A gate that this thread completes or fails later, or that a callback completes.
  cl_event new_gate() {
    Event gate = stage_.session.user_event();
    cl_event handle = gate;
    if (!is_doomed() && one_in(2)) {
      Ticket& ticket = new_ticket(Action::open_gate, CL_COMPLETE);
      ticket.gate = share(gate, clRetainEvent);
      CHECK(clSetEventCallback(last_, CL_COMPLETE, on_event, &ticket));
      held_.push_back(std::move(gate));
      return handle;
    }
    const bool fails = one_in(3);
    if (fails && !is_doomed()) {
      survivor_ = share(buffer_, clRetainMemObject);
      surviving_value_ = value_;
      last_good_ = share(last_, clRetainEvent);
    }
    gates_.emplace_back(std::move(gate), fails ? kCancelled : CL_COMPLETE);
    return handle;
  }

  void add_command() {
    cl_command_queue previous = queue_;
    cl_command_queue queue = next_queue();
    WaitList after;
    if (one_in(24)) after.events.push_back(new_gate());
    const auto properties = info<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
    const bool order_is_enough = queue == previous && (properties & kOutOfOrder) == 0 && !is_doomed();
    if (!order_is_enough || one_in(2)) after.events.push_back(last_);
    events_.push_back(std::exchange(last_, enqueue(queue, after)));
    flush(queue);
  }

  Event enqueue(cl_command_queue queue, const WaitList& after) {
    const auto number = static_cast<cl_uint>(below(1000));
    switch (below(16)) {
      case 0: value_ = number; return fill(queue, buffer_, static_cast<int>(number), after);
      case 1:
      case 2: return marker(queue, after);
      case 3: return barrier(queue, after);
      case 4:
      case 5:
      case 6: {
        buffers_.push_back(std::exchange(buffer_, new_buffer()));
        return copy(queue, buffers_.back(), buffer_, after);
      }
      default: {
        if (kernel_ == nullptr || one_in(8)) kernel_ = kernel_of(stage_.program);
        const Memory view = one_in(4) ? sub_buffer(buffer_, 0, kElements * sizeof(int)) : Memory();
        set_arguments(kernel_, view != nullptr ? view : buffer_, number);
        value_ = 3 * value_ + number;
        return launch(queue, kernel_, {kElements, size_t{1} << below(5)}, after);
      }
    }
  }

  void add_callback() {
    const Action action = one_in(32) ? Action::block : static_cast<Action>(below(3));
    // A doomed command may or may not have been submitted when it fails.
    const cl_int status = one_in(4) ? static_cast<cl_int>(below(is_doomed() ? 2 : 3)) : CL_COMPLETE;
    CHECK(clSetEventCallback(last_, status, on_event, &new_ticket(action, is_doomed() ? kCancelled : status)));
  }

  static void CL_CALLBACK on_event(cl_event event, cl_int status, void* data) {
    Ticket& ticket = *static_cast<Ticket*>(data);
    Stage& stage = ticket.episode->stage_;
    expect_code(status, ticket.expected_status, "a callback's status");
    switch (ticket.action) {
      case Action::query: expect(status_of(event) <= status, "an event's status is behind its callback's"); break;
      case Action::register_again:
        ticket.action = Action::query;
        ticket.expected_status = std::min(status, CL_COMPLETE);
        CHECK(clSetEventCallback(event, CL_COMPLETE, on_event, data));
        return;
      case Action::enqueue:
        stage.exchange(marker(stage.queues.back(), {event}), ++ticket.episode->commands_of_callbacks_);
        flush(stage.queues.back());
        break;
      case Action::block:
        expect_all(read(stage.queues.front(), stage.constant), kConstant, "a read in a callback");
        ++ticket.episode->commands_of_callbacks_;
        break;
      case Action::open_gate: settle(ticket.gate); break;
      case Action::none: break;
    }
    punch(ticket);
  }

  static void punch(Ticket& ticket) {
    expect(++ticket.calls == 1, "a callback ran twice");
    ticket.episode->called_.raise();
  }

  template <class Object>
  Object take_any(std::vector<Object>& objects) {
    if (objects.empty()) return {};
    std::swap(objects[below(objects.size())], objects.back());
    Object taken = std::move(objects.back());
    objects.pop_back();
    return taken;
  }

  void release_something() {
    take_any(buffers_);
    stage_.exchange(take_any(events_), random_());
    if (one_in(8)) kernel_.release();
  }

  void check_outcome() {
    std::vector<cl_uint> result(kElements);
    cl_command_queue queue = stage_.queues[below(stage_.queues.size())];
    ++commands_;
    if (is_doomed()) {
      expect_code(wait_for_error(last_), kCancelled, "the last command of a cancelled chain");
      wait(start_read(queue, survivor_, result.data(), {last_good_}));
      expect_all(result, surviving_value_, "the buffer behind a failure");
      survivor_.release();
    } else {
      wait(start_read(queue, buffer_, result.data(), {last_}));
      expect_all(result, value_, "the chain's result");
    }
  }

  Stage& stage_;
  std::mt19937& random_;
  Queue own_queue_;
  cl_command_queue queue_ = nullptr;
  Kernel kernel_;

  // The end of the chain, and what each element of the buffer holds after it.
  Event last_;
  Memory buffer_;
  cl_uint value_ = 1;

  // The same, as they were before the first gate that is going to fail.
  Event last_good_;
  Memory survivor_;
  cl_uint surviving_value_ = 0;

  std::vector<std::pair<Event, cl_int>> gates_;
  std::vector<Event> held_;
  std::vector<Event> events_;  // these two are released at random
  std::vector<Memory> buffers_;

  std::deque<Ticket> tickets_;
  Signal called_;
  size_t commands_ = 0;
  std::atomic<size_t> commands_of_callbacks_ = 0;
};

}  // namespace

Stage::Stage()
    : program(session.build(
          "kernel void k(global uint* x, uint n) { x[get_global_id(0)] = 3 * x[get_global_id(0)] + n; }")),
      constant(session.ints(kElements, kConstant)) {
  for (const cl_command_queue_properties order : {cl_command_queue_properties{0}, kOutOfOrder}) {
    queues.push_back(session.new_queue(order));
    queues.push_back(session.new_queue(order | CL_QUEUE_PROFILING_ENABLE));
  }
}

Event Stage::exchange(Event event, size_t place) {
  const std::scoped_lock lock(mutex_);
  std::swap(event, events_[place % events_.size()]);
  return event;
}

size_t play_episode(Stage& stage, std::mt19937& random) { return Episode(stage, random).play(); }

double resident_mib() {
  size_t mapped = 0;
  size_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  expect(resident > 0, "cannot read /proc/self/statm");
  return static_cast<double>(resident * sysconf(_SC_PAGESIZE)) / (1 << 20);
}

}  // namespace refcl::conformance
