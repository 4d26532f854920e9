#include "runtime/exec/kernel_output.hpp"

#include <cstdio>
#include <new>

namespace refcl {
namespace {

// Through stdio, so that the text keeps its place among the application's own.
void print(std::string_view first, std::string_view second = "") noexcept {
  flockfile(stdout);
  std::fwrite(first.data(), 1, first.size(), stdout);
  std::fwrite(second.data(), 1, second.size(), stdout);
  std::fflush(stdout);
  funlockfile(stdout);
}

}  // namespace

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
