// Uses oneTBB and OpenCL, from a thread that stays too, and then ends oneTBB's threads. That throws if anything else
// in the process is still attached to them.
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>

#include <future>

#include "tests/support/kernel_runner.hpp"

int main() {
  tbb::task_scheduler_handle handle{tbb::attach{}};
  tbb::parallel_for(0, 100, [](int) {});

  std::vector<int> values(1 << 20);
  const refcl::test::Program program("kernel void k(global int* a) { a[get_global_id(0)] += 1; }");
  std::promise<void> has_run;
  std::promise<void> may_end;
  [[maybe_unused]] const std::future<void> other = std::async(std::launch::async, [&] {
    program.run("k", {{values.size()}}, values);
    has_run.set_value();
    may_end.get_future().wait();
  });
  has_run.get_future().wait();
  const bool is_finalized = tbb::finalize(handle, std::nothrow);
  may_end.set_value();
  program.run("k", {{values.size()}}, values);
  return is_finalized && values == std::vector<int>(values.size(), 2) ? 0 : 1;
}
