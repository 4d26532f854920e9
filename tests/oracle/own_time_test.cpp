#include "cli/support/own_time.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "cli/support/process.hpp"

namespace refcl::cli {
namespace {

TEST(OwnTime, AProgramThatSleepsOrSpinsForEverReachesItsLimit) {
  for (const char* script : {"sleep 1000", "while :; do :; done"}) {
    const Finished finished =
        run_process({"sh", "-c", script}, Variables::inherited(), {.seconds = Seconds(0.3), .is_own_time = true});
    EXPECT_EQ(finished.cause, Finished::Cause::time_limit) << script;
  }
}

TEST(OwnTime, NonePassesForAProcessThatMayNotRun) {
  const pid_t child = fork();
  if (child == 0) {
    setpgid(0, 0);
    std::raise(SIGSTOP);
    _exit(0);
  }
  waitpid(child, nullptr, WUNTRACED);
  OwnTime own_time(child);
  for (int sample = 0; sample < 3; ++sample) {
    std::this_thread::sleep_for(std::chrono::milliseconds(260));
    EXPECT_LT(own_time.so_far(), Seconds(0.25));
  }
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
}

}  // namespace
}  // namespace refcl::cli
