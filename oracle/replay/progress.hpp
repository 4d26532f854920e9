// Shows on standard error how far a trace has got: as a bar on a terminal, and elsewhere as a line now and then.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string_view>
#include <thread>

namespace refcl::oracle {

// Thread-safe.
class Progress {
 public:
  // `done` is such as "judged".
  Progress(std::string_view done, std::uint64_t total);
  ~Progress() { stop(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void advance() { ++count_; }

  // For whatever prints meanwhile.
  void out_of_the_way(const std::function<void()>& print);

  void stop();

 private:
  void show();
  void erase();

  const std::string_view done_;
  const std::uint64_t total_;
  const bool is_on_terminal_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<std::uint64_t> count_ = 0;
  std::mutex mutex_;
  std::condition_variable stopped_;
  bool is_stopped_ = false;
  bool is_shown_ = false;
  std::jthread ticker_;
};

}  // namespace refcl::oracle
