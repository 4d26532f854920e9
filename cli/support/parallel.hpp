// Runs jobs side by side and reports them in order.
#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace refcl::cli {

// Calls produce(i) for each i below `count` on `jobs` threads, and consume(result) on this thread in the order of i.
template <class Produce, class Consume>
void for_each_in_order(std::size_t count, unsigned jobs, const Produce& produce, const Consume& consume) {
  using Result = decltype(produce(count));
  std::vector<std::packaged_task<Result(std::size_t)>> tasks;
  std::vector<std::future<Result>> results;
  tasks.reserve(count);
  results.reserve(count);
  for (std::size_t i = 0; i < count; ++i) results.push_back(tasks.emplace_back(produce).get_future());

  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> workers(std::min<std::size_t>(jobs, count));
  for (std::jthread& worker : workers) {
    worker = std::jthread([&](const std::stop_token& stop) {
      for (std::size_t i = next++; i < count && !stop.stop_requested(); i = next++) tasks[i](i);
    });
  }
  for (std::future<Result>& result : results) consume(result.get());
}

}  // namespace refcl::cli
