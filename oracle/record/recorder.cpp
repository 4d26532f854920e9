#include "oracle/record/recorder.hpp"

#include <unistd.h>

#include <cstdlib>
#include <deque>
#include <thread>

#include "oracle/record/variables.hpp"
#include "support/journal.hpp"
#include "support/log.hpp"
#include "support/queries.hpp"
#include "support/sanitizers.hpp"

namespace refcl::record {
namespace {

thread_local bool is_in_callback = false;

cl_command_queue_properties properties_of(const Queue& queue) {
  return value_from<cl_command_queue_properties>(driver(queue.real).clGetCommandQueueInfo, queue.real,
                                                 CL_QUEUE_PROPERTIES);
}

bool is_out_of_order(const Queue& queue) {
  return (properties_of(queue) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
}

void follow(const NodeRef& node, const NodeRef& predecessor) {
  if (predecessor == nullptr) return;
  if (predecessor->is_done) return node->clock.merge(predecessor->clock);
  ++node->blockers;
  predecessor->successors.push_back(node);
}

bool is_unfinished(const NodeRef& node) { return node != nullptr && !node->is_done; }

}  // namespace

struct Recorder::Pending {
  Ref<Queue> queue;
  std::shared_ptr<Job> job;
  NodeRef node = std::make_shared<Node>();
  Ref<Event> event = nullptr;
  Ref<Queue> real_queue = queue;
  std::vector<NodeRef> waits_for = {};

  cl_int enqueue(const Enqueue& call, cl_bool is_blocking, const std::vector<cl_event>& wait_list) {
    cl_event real = nullptr;
    const cl_int code =
        call({driver(queue->real), real_queue->real, is_blocking, static_cast<cl_uint>(wait_list.size()),
              wait_list.empty() ? nullptr : wait_list.data(), &real});
    if (code != CL_SUCCESS) return code;
    event = make_ref<Event>(real, queue->context, queue, node);
    if (!job) return code;
    if (job->when_accepted) job->when_accepted(*job);
    for (const std::vector<Use>* list : {&job->uses, &job->indirect}) {
      for (const Use& use : *list) {
        if (use.store && use.store->usm) use.store->usm->users.add(node);
      }
    }
    return code;
  }
};

Recorder& Recorder::instance() {
  static std::atomic<pid_t> owner = getpid();
  static std::atomic<Recorder*> recorder = std::make_unique<Recorder>().release();
  if (const pid_t self = getpid(); owner.exchange(self) != self) recorder = std::make_unique<Recorder>().release();
  return *recorder;
}

void Recorder::begin() {
  std::call_once(has_begun_, [&] {
    dispatcher_.start();
    tell_command(kOracleJournalVariable, {JournalEvent::Kind::context});
    is_writing_ = true;
    const char* path = std::getenv(kTraceVariable);
    write([&](trace::Writer&) { writer_.emplace(path != nullptr ? path : ""); });
  });
}

void Recorder::write(const std::function<void(trace::Writer&)>& action) try {
  if (is_writing_) action(*writer_);
} catch (const std::exception& error) {
  if (!is_writing_.exchange(false)) return;
  print_message(fmt::format("error: the recording stops here: {}", error.what()));
  tell_command(kOracleJournalVariable, {JournalEvent::Kind::incomplete});
}

void Recorder::note_release(std::uint64_t storage) {
  write([&](trace::Writer& writer) { writer.add(trace::Release{.storage = storage}); });
}

cl_int Recorder::note_outcome(const char* function, cl_int code) {
  if (code != CL_SUCCESS && !has_noted_refusal_.exchange(true))
    write([&](trace::Writer& writer) { writer.add(trace::Refusal{function, 0U - static_cast<std::uint32_t>(code)}); });
  return code;
}

cl_int Recorder::submit(const Request& request, const std::shared_ptr<Job>& job, const Enqueue& enqueue) {
  Pending pending = {resolve(request.queue), job};
  QueueOrder& order = *pending.queue->order;
  if ((request.wait_count == 0) != (request.wait_list == nullptr)) return CL_INVALID_EVENT_WAIT_LIST;
  std::vector<Ref<Event>> events;
  std::vector<cl_event> wait_list;
  std::vector<NodeRef> predecessors;
  for (cl_uint index = 0; index < request.wait_count; ++index) {
    const Event& event = *events.emplace_back(resolve(request.wait_list[index], CL_INVALID_EVENT_WAIT_LIST));
    wait_list.push_back(event.real);
    predecessors.push_back(event.node);
  }
  pending.waits_for = predecessors;

  std::unique_lock lock(mutex_);
  const NodeRef node = pending.node;
  node->clock = host_;
  predecessors.push_back(order.barrier);
  if (request.follows_all) {
    node->clock.merge(order.finished);
    node->follows_all = true;
    // The last one that follows all stands for those before it, so no command is listed for more than one marker.
    for (auto earlier = order.unfinished.rbegin(); earlier != order.unfinished.rend(); ++earlier) {
      predecessors.push_back(*earlier);
      if ((*earlier)->follows_all) break;
    }
  }
  const bool is_held = std::ranges::any_of(predecessors, is_unfinished);
  if (is_held) hold(pending, wait_list, enqueue);
  for (const NodeRef& predecessor : predecessors) follow(node, predecessor);
  if (!is_held) check(run(pending, [&] { return pending.enqueue(enqueue, request.is_blocking, wait_list); }));
  if (request.is_barrier || !is_out_of_order(*pending.queue)) order.barrier = node;

  if (request.is_blocking != CL_FALSE) await(lock, *node);
  lock.unlock();
  if (request.event != nullptr) *request.event = publish(pending.event);
  if (request.is_blocking == CL_FALSE || !is_held) return CL_SUCCESS;
  return driver(pending.event->real).clWaitForEvents(1, &pending.event->real);
}

void Recorder::hold(Pending& pending, std::vector<cl_event> wait_list, const Enqueue& enqueue) {
  const Queue& queue = *pending.queue;
  const cl_icd_dispatch& calls = driver(queue.real);
  cl_int code = CL_SUCCESS;
  // A driver may run an out-of-order queue in order, and a command that is held there would hold back the others.
  if (is_out_of_order(queue)) {
    cl_command_queue aside = calls.clCreateCommandQueue(queue.context->real, queue.device->real,
                                                        properties_of(queue) & CL_QUEUE_PROFILING_ENABLE, &code);
    check(code);
    pending.real_queue = make_ref<Queue>(aside, queue.context, queue.device);
  }
  cl_event real_gate = calls.clCreateUserEvent(queue.context->real, &code);
  check(code);
  const auto gate = make_ref<Event>(real_gate, queue.context, nullptr, nullptr);
  wait_list.push_back(real_gate);
  code = pending.enqueue(enqueue, CL_FALSE, wait_list);
  if (code != CL_SUCCESS) calls.clSetUserEventStatus(real_gate, CL_COMPLETE);
  check(code);

  std::list<NodeRef>& unfinished = queue.order->unfinished;
  pending.node->run = [this, pending, gate, place = unfinished.insert(unfinished.end(), pending.node)]() mutable {
    run(pending, [&] {
      driver(gate->real).clSetUserEventStatus(gate->real, CL_COMPLETE);  // fails only if the command has failed too
      return CL_SUCCESS;
    });
    pending.queue->order->unfinished.erase(place);
  };
}

cl_int Recorder::run(Pending& pending, const std::function<cl_int()>& start) {
  using enum trace::Finish::Outcome;
  Job* const job = pending.job.get();
  const Queue& queue = *pending.queue;
  Node& node = *pending.node;
  // What a failed event terminates never runs.
  const bool is_terminated = std::ranges::any_of(std::exchange(pending.waits_for, {}), &Node::has_failed);
  const bool is_traced = job != nullptr && job->command.type != 0 && !is_terminated;
  if (is_traced) {
    write([&](trace::Writer& writer) {
      writer.add(trace::Start{.command = job->record_before(writer, queue, readings_),
                              .unordered = node.clock.pass(recorded_)});
    });
  }
  readings_.clear();
  if (const cl_int code = start(); code != CL_SUCCESS) {
    if (is_traced) write([](trace::Writer& writer) { writer.add(trace::Finish{.outcome = refused}); });
    return code;
  }

  const cl_icd_dispatch& calls = driver(queue.real);
  cl_event real = pending.event->real;
  calls.clFlush(pending.real_queue->real);
  const cl_int waited = calls.clWaitForEvents(1, &real);
  cl_int status = value_from<cl_int>(calls.clGetEventInfo, real, CL_EVENT_COMMAND_EXECUTION_STATUS);
  if (status >= CL_COMPLETE) status = waited;
  if (job != nullptr && job->when_run) job->when_run(status == CL_COMPLETE);
  if (is_traced) {
    ++recorded_;
    write([&](trace::Writer& writer) {
      try {
        check(status);
        writer.add(trace::Finish{.results = job->record_after(writer, queue, readings_)});
      } catch (const Error& error) {
        writer.add(trace::Finish{.outcome = failed, .error = 0U - static_cast<std::uint32_t>(error.code())});
      }
    });
  }
  node.is_done = true;
  node.has_failed = status < 0;
  queue.order->finished.merge(node.clock);
  return CL_SUCCESS;
}

cl_int Recorder::settle(const Event& user_event, cl_int status) {
  const std::scoped_lock lock(mutex_);
  check(driver(user_event.real).clSetUserEventStatus(user_event.real, status));
  user_event.node->clock = host_;
  user_event.node->is_done = true;
  user_event.node->has_failed = status < 0;
  release_successors(*user_event.node);
  node_done_.notify_all();
  return CL_SUCCESS;
}

// In a loop, because a chain may be long.
void Recorder::release_successors(Node& node) {
  std::deque<NodeRef> ready;
  const auto pass_on = [&](Node& done) {
    for (NodeRef& successor : std::exchange(done.successors, {})) {
      successor->clock.merge(done.clock);
      if (--successor->blockers == 0) ready.push_back(std::move(successor));
    }
  };
  for (pass_on(node); !ready.empty(); ready.pop_front()) {
    std::exchange(ready.front()->run, nullptr)();
    pass_on(*ready.front());
  }
}

void Recorder::await(std::unique_lock<std::mutex>& lock, const Node& node) {
  if (!node.is_done) Dispatcher::step_aside();
  node_done_.wait(lock, [&] { return node.is_done; });
  host_.merge(node.clock);
}

void Recorder::wait_for(const Node& node) {
  std::unique_lock lock(mutex_);
  await(lock, node);
}

void Recorder::finish(const Queue& queue) {
  std::unique_lock lock(mutex_);
  const std::list<NodeRef> unfinished = queue.order->unfinished;
  for (const NodeRef& node : unfinished) await(lock, *node);
  host_.merge(queue.order->finished);
  if (queue.order->unfinished.empty()) check(driver(queue.real).clFinish(queue.real));
}

void Recorder::learn_if_done(const Node& node) {
  const std::scoped_lock lock(mutex_);
  if (node.is_done) host_.merge(node.clock);
}

void Recorder::call_back(std::function<void()> callback) {
  ++callbacks_due_;
  dispatcher_.post([this, callback = std::move(callback)] {
    is_in_callback = true;
    const sanitizers::ApplicationCode scope;
    callback();
    --callbacks_due_;
  });
}

void Recorder::let_callbacks_run() {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 50ms;
  while (!is_in_callback && callbacks_due_ != 0 && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(100us);
}

}  // namespace refcl::record
