// Says which kernel has crashed, and where. The heap may be in ruins by then, so that allocates and locks nothing.
// Also says where the host has touched the device's own memory, which is a fault that damages nothing.
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <ranges>

#include "compiler/abi/group.h"
#include "runtime/check/report/call_stack.hpp"
#include "runtime/core/commands/kernel_command.hpp"
#include "runtime/exec/run_kernel.hpp"
#include "runtime/watch/watchers.hpp"
#include "support/findings/finding_text.hpp"
#include "support/log.hpp"

namespace refcl {
namespace {

class Message {
 public:
  template <class... Values>
  void add(fmt::format_string<Values...> format, Values&&... values) {
    end_ = fmt::format_to_n(end_, text_.end() - end_, format, std::forward<Values>(values)...).out;
  }

  void print() const {
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text_.data(), end_ - text_.data());
  }

 private:
  std::array<char, 2048> text_ = {};
  char* end_ = text_.data();
};

struct Extent {
  // 0 for an address inside.
  std::uintptr_t distance_to(std::uintptr_t address) const {
    if (address < start) return start - address;
    return address - start < size ? 0 : address - start - size + 1;
  }

  std::size_t argument;
  std::string_view kind;
  std::uintptr_t start;
  std::size_t size;
};

std::optional<Extent> nearest_argument(const KernelCommand& command, std::uintptr_t address) {
  std::optional<Extent> nearest;
  const auto consider = [&](std::size_t argument, std::string_view kind, const auto& memory) {
    const Extent extent{argument, kind, reinterpret_cast<std::uintptr_t>(memory.data()), memory.size()};
    if (!nearest || extent.distance_to(address) < nearest->distance_to(address)) nearest = extent;
  };
  for (std::size_t index = 0; index < command.targets().size(); ++index) {
    const auto& [memory, svm, local_size] = command.targets()[index];
    if (memory) consider(index, memory->type() == CL_MEM_OBJECT_BUFFER ? "buffer" : "image", *memory);
    if (svm) consider(index, name_of(svm_details_of(*svm)->kind), *svm);
  }
  return nearest;
}

void describe_address(const KernelCommand& command, std::uintptr_t address, Message& message) {
  constexpr std::uintptr_t kNullPage = 4096;
  message.add("  it accessed the address {:#x}{}\n", address, address < kNullPage ? ", as through a null pointer" : "");
  const std::optional<Extent> nearest = nearest_argument(command, address);
  if (!nearest) return;
  message.add("  the nearest {} is argument {} '{:.200}', of {} bytes; the address is ", nearest->kind,
              nearest->argument, command.info().arguments[nearest->argument].name, nearest->size);
  if (address < nearest->start) return message.add("{} bytes before its start\n", nearest->start - address);
  const std::uintptr_t offset = address - nearest->start;
  if (offset < nearest->size) return message.add("at offset {} in it, so its memory was freed or protected\n", offset);
  message.add("{} bytes past its end\n", offset - nearest->size);
}

void explain(int signal, const siginfo_t& fault, const RunningGroup& running) {
  const auto& command = *static_cast<const KernelCommand*>(running.launch->owner);
  const auto& id = running.group->id;
  Message message;
  message.add("refcl: kernel '{:.200}' crashed with {} in work-group ({}, {}, {})\n", command.info().name,
              signal == SIGBUS ? "SIGBUS" : "SIGSEGV", id[0], id[1], id[2]);
  if (fault.si_code == SI_KERNEL) {
    message.add("  it accessed an address that no memory can have, and that the processor does not tell\n");
  } else if (fault.si_code > 0) {
    describe_address(command, reinterpret_cast<std::uintptr_t>(fault.si_addr), message);
  }
  message.add("  'refcl check' finds the line\n");
  message.print();
}

void explain_host_access(const void* address) noexcept try {
  const std::optional<Region> block = ProtectedMemory::block_at(address);
  std::string text =
      block ? fmt::format("error: the host accessed byte {} of a USM device allocation of {} bytes",
                          static_cast<const std::byte*>(address) - block->start, block->span())
            : fmt::format("error: the host accessed device memory at {}, which is in no allocation", address);
  const std::vector<check::Frame> frames = check::CallStack::capture().frames();
  // The first is the C library's return from this handler.
  for (const check::Frame& frame : frames | std::views::drop(1)) text += "\n    " + check::to_text(frame);
  print_message(text +
                "\n  only commands can reach the device's memory; copy the data, or use a host or shared allocation");
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the signal follows in any case
}

void handle_fault(int signal, siginfo_t* fault, void* /*context*/) {
  // A handler that the application installed later, such as Python's, may pass the signal on by raising it again.
  const bool is_fault = fault != nullptr && fault->si_code > 0;
  const bool is_own = is_fault || (fault != nullptr && fault->si_code == SI_TKILL && fault->si_pid == getpid());
  const RunningGroup& running = running_group();
  const bool is_in_kernel = is_own && running.group != nullptr && running.launch->owner != nullptr;
  if (is_in_kernel || (is_fault && ProtectedMemory::is_in_range(fault->si_addr))) {
    // Other threads tend to crash at the same time, and must not end the process in the middle of the message.
    static std::atomic<bool> is_taken = false;
    while (is_taken.exchange(true)) pause();
    is_in_kernel ? explain(signal, *fault, running) : explain_host_access(fault->si_addr);
  }
  std::signal(signal, SIG_DFL);
  // After a fault, the instruction runs again, so that a core file shows the true cause.
  if (!is_fault) std::raise(signal);
}

}  // namespace

void explain_crashes() {
  for (const int signal : {SIGSEGV, SIGBUS}) {
    struct sigaction action = {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_sigaction = handle_fault;
    action.sa_flags = SA_SIGINFO;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace refcl
