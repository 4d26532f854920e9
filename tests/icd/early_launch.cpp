// A library that runs a kernel while it is being loaded, and so while its thread holds the dynamic loader's lock.
#include "tests/support/kernel_runner.hpp"

extern "C" [[gnu::visibility("default")]] const int early_result = [] {
  std::vector<int> sum(1);
  refcl::test::Program("kernel void k(global int* sum) { atomic_inc(sum); }").run("k", {{4096}, {1}}, sum);
  return sum[0];
}();
