#include "runtime/exec/kernel_output.hpp"

#include <cstdio>
#include <cstdlib>
#include <new>

#include "support/log.hpp"

namespace refcl {
namespace {

std::atomic<bool> survives_assertions = false;

// Through stdio, so that the text keeps its place among the application's own.
void print(std::string_view first, std::string_view second = "") noexcept {
  flockfile(stdout);
  std::fwrite(first.data(), 1, first.size(), stdout);
  std::fwrite(second.data(), 1, second.size(), stdout);
  std::fflush(stdout);
  funlockfile(stdout);
}

}  // namespace

void FailedAssertion::abort_process() noexcept {
  if (!survives_assertions) std::abort();
}

void FailedAssertion::survive() noexcept { survives_assertions = true; }

// Only the first speaks, and at once, because the other work-items may go on to wait for it.
void KernelOutput::Writer::fail_assertion(std::string_view text) noexcept {
  if (!output_.has_failed_assertion_.exchange(true) && !survives_assertions) print_message(text);
}

// With no memory to hold an open line, it goes out as it is rather than get lost.

void KernelOutput::Writer::write(std::string_view text) noexcept {
  if (const std::size_t newline = text.rfind('\n'); newline != std::string_view::npos) {
    print(open_line_, text.substr(0, newline + 1));
    open_line_.clear();
    text.remove_prefix(newline + 1);
  }
  try {
    open_line_ += text;
  } catch (const std::bad_alloc&) {
    print(open_line_, text);
    open_line_.clear();
  }
}

KernelOutput::Writer::~Writer() {
  if (open_line_.empty()) return;
  try {
    output_.open_lines_.with_lock([&](auto& lines) { lines[first_group_].swap(open_line_); });
  } catch (const std::bad_alloc&) {
    print(open_line_);
  }
}

KernelOutput::~KernelOutput() {
  open_lines_.with_lock([](const auto& lines) {
    for (const auto& [group, line] : lines) print(line);
  });
}

}  // namespace refcl
