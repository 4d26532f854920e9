// graphs COUNT [FIRST_SEED]: plays the random event graphs of `refcl fuzz` on the driver, and holds it to refcl's
// reference behaviour too. A failure, a crash or a hang names its seed, and `graphs 1 SEED` plays that graph alone.
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "conformance/harness/harness.hpp"
#include "oracle/fuzz/graphs/play.hpp"
#include "oracle/fuzz/graphs/script.hpp"
#include "tests/conformance/numbers.hpp"

namespace {

using namespace refcl::conformance;

std::atomic<size_t> current_seed = 0;

void name_the_seed(int signal) {
  std::array<char, 64> text = {};
  const char* end = fmt::format_to(text.data(), "seed {}: {}\n", current_seed.load(),
                                   signal == SIGALRM ? "hang"
                                   : signal == 0     ? "failure"
                                                     : "crash");
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), end - text.data());
  _exit(kFailedStatus);
}

}  // namespace

int main(int argc, char** argv) {
  using namespace refcl::fuzz;
  constexpr unsigned kSecondsToHang = 120;
  const auto [count, first] = read_numbers<2>(argc, argv, "graphs COUNT [FIRST_SEED]", {0, 0});
  for (const int signal : {SIGALRM, SIGSEGV, SIGABRT}) std::signal(signal, name_the_seed);
  std::at_quick_exit([] { name_the_seed(0); });
  choose_device(first_device(platform()));
  for (size_t seed = first; seed < first + count; ++seed) {
    current_seed = seed;
    alarm(kSecondsToHang);
    play_script(script_of(generate_graph(seed, Target::of_refcl())));
  }
  fmt::print("{} graphs agree with the model\n", count);
  return conclude();
}
