// Hands what the core tells to the checks that are on. Those on the host share one lock; kernels run outside it.
#include "runtime/check/checker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <map>
#include <set>
#include <thread>

#include "runtime/check/host/command_races.hpp"
#include "runtime/check/host/descriptions.hpp"
#include "runtime/check/host/host_pointers.hpp"
#include "runtime/check/host/lifetimes.hpp"
#include "runtime/check/host/svm_users.hpp"
#include "runtime/check/host/undeclared_svm.hpp"
#include "runtime/check/kernel/svm_order.hpp"
#include "runtime/check/launch/kernel_checker.hpp"
#include "runtime/core/commands/kernel_command.hpp"
#include "runtime/core/graph/queue.hpp"
#include "runtime/storage/quarantine.hpp"

namespace refcl::check {
namespace {

// The first call that creates a context starts the checker, which therefore misses its name.
thread_local const char* current_function = "clCreateContext";

// Where a launch was enqueued.
struct LaunchCall {
  const CallStack* stack;
};

Effects effects_of(const Command* command) { return command != nullptr ? command->effects() : Effects(); }

Touched touched_by(const Operand& operand, ByteSet Touched::* how) {
  Touched touched = {.storage = Ref(operand.storage()), .memory = operand.memory};
  touched.*how = bytes_of(operand.region, touched.storage ? touched.storage->data() : nullptr);
  return touched;
}

Touched touched_by(const VariableUse& use) {
  Touched touched = {.storage = use.variable};
  (use.writes ? touched.written : touched.read).add(use.offset, use.offset + use.size);
  return touched;
}

// What a native kernel touches is not known, so it is taken to touch nothing.
Footprint footprint_of(const CommandEvent& event, const Effects& effects) {
  if (auto* of_kernel = event.attachments().find<Footprint>()) return std::move(*of_kernel);
  Footprint footprint;
  for (const Effect& effect : effects) {
    if (effect.kind == Effect::Kind::read) footprint.push_back(touched_by(effect.operand, &Touched::read));
    if (effect.kind == Effect::Kind::write || effect.kind == Effect::Kind::free)
      footprint.push_back(touched_by(effect.operand, &Touched::written));
  }
  return footprint;
}

// Each launch has its own idea of the blocks there, and transfers have none.
void go_by_address_in_system_memory(Touched& touched) {
  if (!touched.storage || !is_system_memory(*touched.storage)) return;
  const auto start = reinterpret_cast<std::uintptr_t>(std::exchange(touched.storage, nullptr)->data());
  for (ByteSet* offsets : {&touched.read, &touched.written, &touched.atomic, &touched.released}) {
    ByteSet addresses;
    offsets->for_each_run([&](std::size_t begin, std::size_t end) { addresses.add(start + begin, start + end); });
    *offsets = std::move(addresses);
  }
}

class Checker final : public Observer {
 public:
  explicit Checker(const Settings& settings)
      : kinds_(settings.check), reporter_(settings), kernels_(kinds_, reporter_), host_(std::in_place, reporter_) {
    quarantines_freed_memory = true;
  }

  void call_began(const char* function) override { current_function = function; }

  void published(Object& object) override {
    const auto* memory = dynamic_cast<const Memory*>(&object);
    if (memory != nullptr && memory->parent() == nullptr && !memory->uses_svm_pointer() &&
        (memory->flags() & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0) {
      kernels_.mark_initialized(memory->storage(), Region::linear(memory->data(), memory->size()));
    }
    at_this_call(follows_handles() || (memory != nullptr && follows_host_pointers()),
                 [&](Host& host, const CallStack& stack) {
                   host.lifetimes.published(object, stack);
                   if (memory != nullptr && !memory->uses_svm_pointer())
                     host.lifetimes.reuse(memory->on_host(memory->data()), memory->size());
                   if (memory != nullptr && follows_host_pointers()) host.pointers.created(*memory, stack);
                 });
  }

  void released(Object& object) override {
    at_this_call(follows_handles(),
                 [&](Host& host, const CallStack& stack) { host.lifetimes.released(object, stack); });
  }

  void svm_allocated(Storage& storage) override {
    at_this_call(true, [&](Host& host, const CallStack& stack) {
      host.lifetimes.svm_allocated(storage, stack);
      if (follows_host_pointers()) host.pointers.svm_allocated(storage, stack);
    });
  }

  void svm_freeing(Storage& storage, bool is_blocking) override {
    at_this_call(true, [&](Host& host, const CallStack& stack) {
      host.lifetimes.svm_freed(storage, stack);
      if (follows_host_pointers()) host.pointers.svm_freeing(storage);
      if (!is_blocking) return report_early_free(storage, stack, reporter_);
      // The call has waited for those that were unfinished, and is as good as a wait for the others.
      for (const StepRef& user : users_of(storage)) host.order.learn(*user, true, Knowledge::synchronized);
    });
  }

  void announcing_destruction(Object& object) override {
    if (follows_host_pointers()) host_.with_lock([&](Host& host) { host.pointers.announcing_destruction(object); });
  }

  void call_failed(std::string_view function, const Failure& failure) override {
    current_function = function.data();
    at_this_call(true,
                 [&](Host& host, const CallStack& stack) { host.lifetimes.call_failed(function, failure, stack); });
  }

  void enqueued(const Submission& submission) override {
    const Effects effects = effects_of(submission.command);
    const auto frees = [](const Effect& effect) { return effect.kind == Effect::Kind::free; };
    at_this_call(std::ranges::any_of(effects, frees), [&](Host& host, const CallStack& stack) {
      for (const Effect& effect : effects) {
        if (frees(effect)) host.lifetimes.svm_freed(*effect.operand.svm, stack);
      }
    });
    for (const Effect& effect : effects) {
      const void* start = effect.operand.region.start;
      const bool may_be_freed = effect.operand.storage() == nullptr && effect.operand.region.extent[0] != 0 &&
                                DeviceMemory::is_in_range(start);
      at_this_call(may_be_freed && follows_handles(), [&](Host& host, const CallStack& stack) {
        host.lifetimes.transfer_enqueued(current_function, start, stack);
      });
    }
    const bool is_launch = submission.command != nullptr && !submission.command->kernel_name().empty();
    at_this_call(follows_order() || is_launch, [&](Host& host, const CallStack& stack) {
      if (is_launch) {
        submission.event.attachments().get<LaunchCall>(LaunchCall{&stack});
        ++unfinished_launches_;
      }
      if (!follows_order()) return;
      const StepRef& step = host.order.enqueue(submission);
      step->kernel = submission.command != nullptr ? submission.command->kernel_name() : "";
      step->name = name_of(submission.event.type(), submission.command);
      step->frees_svm = std::ranges::any_of(effects, frees);
      step->stack = &stack;
      for (const Effect& effect : effects) {
        if (effect.mapping) CommandRaces::mapping_enqueued(step, effect);
      }
      note_svm_user(step, effects);
      if (follows_host_pointers()) host.pointers.enqueued(step, submission, effects);
      HappensBefore::announce_if_unblocked(step);
    });
  }

  void settled(UserEvent& event) override {
    if (follows_order()) host_.with_lock([&](Host& host) { host.order.settle(event); });
  }

  void starting(CommandEvent& event, const Command* command) override {
    if (!follows_order()) return;
    host_.with_lock([&](Host& host) {
      const StepRef& step = HappensBefore::step_of(event);
      host.order.start(step);
      if (command == nullptr) return;
      // The application's own code is about to run, and knows that what it waited for is done.
      if (command->place() >= Command::Place::callbacks) host.order.learn(*step, false, Knowledge::synchronized);
      if (follows_host_pointers()) host.pointers.starting(step, *command);
    });
  }

  bool must_skip(CommandEvent& event) override {
    return follows_host_pointers() &&
           host_.with_lock([&](const Host& host) { return host.pointers.must_skip(*HappensBefore::step_of(event)); });
  }

  bool run_launch(CommandEvent& event, KernelCommand& launch, Workers& workers) override {
    LaunchListener listener(*this, event);
    try {
      event.attachments().get<Footprint>() =
          KernelChecker(kinds_, listener, follows_order() ? &listener : nullptr).run(launch, workers);
    } catch (...) {
      if (current_failure().code == CL_OUT_OF_HOST_MEMORY) report_observer_failure();
      throw;
    }
    return true;
  }

  void finishing(CommandEvent& event, const Command* command, cl_int status) override {
    finish(event, command, status);
    if (event.attachments().find<LaunchCall>() != nullptr) --unfinished_launches_;
  }

  void finish(CommandEvent& event, const Command* command, cl_int status) {
    const bool has_run = command != nullptr && status == CL_COMPLETE;
    const Effects effects = effects_of(command);
    if (has_run && kinds_.has(FindingKind::uninitialized)) pass_on_initialization(*command, effects);
    if (!follows_order()) return;
    Footprint footprint = has_run ? footprint_of(event, effects) : Footprint();
    host_.with_lock([&](Host& host) {
      const StepRef& step = HappensBefore::step_of(event);
      if (command != nullptr && follows_host_pointers())
        host.pointers.finished(*step, effects, has_run ? &footprint : nullptr);
      if (has_run) report_undeclared_svm(*step, effects, command->indirect_access(), footprint, reporter_);
      note_svm_user(step, footprint);
      if (const std::optional<VariableUse> use = has_run ? command->variable_use() : std::nullopt)
        footprint.push_back(touched_by(*use));
      std::ranges::for_each(footprint, go_by_address_in_system_memory);
      host.races.finished(step, footprint);
      for (const Effect& effect : effects) {
        if (effect.mapping) host.races.mapping_finished(step, effect, has_run);
      }
      host.order.finish(*step);
    });
  }

  void learnt(Event& event, cl_int status, Knowledge how) override {
    if (!follows_order() || status > CL_RUNNING) return;
    host_.with_lock([&](Host& host) { host.order.learn(*HappensBefore::step_of(event), status <= CL_COMPLETE, how); });
  }

  void finish_began(Queue& queue) override {
    if (!follows_order()) return;
    host_.with_lock(
        [&](Host& host) { host.being_finished[std::this_thread::get_id()] = HappensBefore::last_steps(queue); });
  }

  void finish_ended(Queue& /*queue*/) override {
    if (!follows_order()) return;
    host_.with_lock([](Host& host) {
      const auto entry = host.being_finished.extract(std::this_thread::get_id());
      if (!entry) return;
      for (const StepRef& step : entry.mapped()) host.order.learn(*step, true, Knowledge::synchronized);
    });
  }

  // A launch that nobody has waited for gets a moment to be checked. It may never end, or never start.
  void at_exit() override {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    while (unfinished_launches_ != 0 && std::chrono::steady_clock::now() < deadline)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    host_.with_lock([](Host& host) {
      host.pointers.verify_at_exit();
      host.lifetimes.report_leaks();
    });
    reporter_.print_repeats();
  }

 private:
  struct Host {
    explicit Host(Reporter& reporter) : races(order, reporter), pointers(reporter), lifetimes(reporter) {}

    std::set<CallStack> stacks;  // each place once, however often it is passed
    // Not thread_local: one with a destructor takes the dynamic loader's lock, which a library's constructor holds.
    std::map<std::thread::id, std::vector<StepRef>> being_finished;
    HappensBefore order;
    CommandRaces races;
    HostPointers pointers;
    Lifetimes lifetimes;
  };

  class LaunchListener final : public FindingSink, public SvmOrderListener {
   public:
    LaunchListener(Checker& checker, const CommandEvent& event) : checker_(checker), event_(event) {}

    // Each test that meets a bug has a finding of its own.
    void report(const std::string& site, Finding finding) override {
      std::string key = site;
      if (const auto* call = event_.attachments().find<LaunchCall>()) {
        const Note& note = finding.notes.emplace_back(Note{.text = kLaunchNote, .stack = call->stack->frames()});
        if (!note.stack.empty()) key += note.stack.front().test;
      }
      checker_.reporter_.report(key, std::move(finding));
    }

    std::vector<Note> history_of(std::uint64_t address) override {
      return checker_.host_.with_lock(
          [&](const Host& host) { return host.lifetimes.history_of(reinterpret_cast<const void*>(address)); });
    }

    void releasing() override {
      checker_.host_.with_lock([&](Host& host) { host.order.release(*HappensBefore::step_of(event_)); });
    }
    void acquired() override {
      checker_.host_.with_lock([&](Host& host) { host.order.acquire(*HappensBefore::step_of(event_)); });
    }

   private:
    Checker& checker_;
    const CommandEvent& event_;
  };

  bool follows_order() const { return kinds_.need_footprints(); }
  bool follows_host_pointers() const { return kinds_.has(FindingKind::host_pointer); }
  bool follows_handles() const { return kinds_.has(FindingKind::stale_handle) || kinds_.has(FindingKind::leak); }

  template <class Action>
  void at_this_call(bool is_needed, Action&& action) {
    if (!is_needed) return;
    CallStack stack = CallStack::capture_call(current_function);
    host_.with_lock([&](Host& host) { action(host, *host.stacks.insert(std::move(stack)).first); });
  }

  // What the host writes through a mapping or in a native kernel cannot be seen, so all of it counts as written.
  void pass_on_initialization(const Command& command, const Effects& effects) {
    for (const auto& [kind, operand, source, mapping] : effects) {
      if (operand.storage() == nullptr) continue;
      if (source) {
        kernels_.copy_initialization(source->storage(), source->region, *operand.storage(), operand.region);
      } else if (kind == Effect::Kind::write || command.place() == Command::Place::native_kernel ||
                 (mapping && mapping->takes_changes())) {
        kernels_.mark_initialized(*operand.storage(), operand.region);
      }
    }
  }

  const FindingKinds kinds_;
  Reporter reporter_;
  KernelChecker kernels_;
  Guarded<Host> host_;
  std::atomic<std::size_t> unfinished_launches_ = 0;
};

}  // namespace

Observer& start_checker(const Settings& settings) { return *std::make_unique<Checker>(settings).release(); }

}  // namespace refcl::check
