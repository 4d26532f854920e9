#include "oracle/replay/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "support/log.hpp"
#include "support/words.hpp"

namespace refcl::oracle {
namespace {

constexpr std::chrono::milliseconds kBetweenBars(200);
constexpr std::chrono::milliseconds kBetweenLines(30'000);
constexpr std::uint64_t kBarWidth = 24;

bool can_draw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace

Progress::Progress(std::string_view done, std::uint64_t total)
    : done_(done), total_(total), is_on_terminal_(can_draw()) {
  if (is_on_terminal_) show();
  try {
    ticker_ = std::jthread([this] {
      std::unique_lock lock(mutex_);
      while (!stopped_.wait_for(lock, is_on_terminal_ ? kBetweenBars : kBetweenLines, [&] { return is_stopped_; }))
        show();
    });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the work can do without
  }
}

void Progress::show() {
  const std::uint64_t count = std::min<std::uint64_t>(count_, total_);
  const auto seconds = std::chrono::floor<std::chrono::seconds>(std::chrono::steady_clock::now() - start_).count();
  const std::string text = fmt::format("{} {} of {} in {} s", done_, count, counted(total_, "command"), seconds);
  if (!is_on_terminal_) return print_message(text);
  const std::uint64_t filled = total_ != 0 ? kBarWidth * count / total_ : 0;
  std::string line = fmt::format("[{:<{}}] {}", std::string(filled, '#'), kBarWidth, text);
  // A line that wraps could not be erased.
  if (winsize size = {}; ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0)
    line.resize(std::min<std::size_t>(line.size(), size.ws_col - 1));
  std::fprintf(stderr, "\r%s\033[K", line.c_str());
  is_shown_ = true;
}

void Progress::erase() {
  if (std::exchange(is_shown_, false)) std::fputs("\r\033[K", stderr);
}

void Progress::out_of_the_way(const std::function<void()>& print) {
  const std::scoped_lock lock(mutex_);
  erase();
  print();
}

void Progress::stop() {
  out_of_the_way([&] { is_stopped_ = true; });
  stopped_.notify_all();
  if (ticker_.joinable()) ticker_.join();
}

}  // namespace refcl::oracle
