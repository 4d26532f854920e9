// refcl-cases: runs one behaviour case in this process. `refcl conform` calls it, and so can a debugger.
//
//   refcl-cases --list                       name, section, hazard and statement of each case, between tabs
//   refcl-cases CASE [PLATFORM [LIBRARY]]    the lines that verdict.hpp describes
#include <sys/resource.h>

#include "conformance/harness/case.hpp"
#include "conformance/harness/session.hpp"

// Some cases start threads in a child that was forked from several, at which ThreadSanitizer would give up. One exits
// during a build, perhaps between the end of the compiler's thread and its joining.
extern "C" [[gnu::visibility("default")]] const char*
__tsan_default_options() {  // NOLINT(bugprone-reserved-identifier)
  return "die_after_fork=0:atexit_sleep_ms=0:report_thread_leaks=0";
}

int main(int argc, char** argv) {
  using namespace refcl::conformance;
  const std::string_view request = argc > 1 ? argv[1] : "";
  if (request == "--list") {
    for (const Case& test : all_cases()) {
      fmt::print("{}\t{}\t{}\t{}\n", test.name, test.basis.section, test.may_hang_gpu ? "may-hang-gpu" : "",
                 test.statement);
    }
    return 0;
  }
  for (const Case& test : all_cases()) {
    if (test.name != request) continue;
    const rlimit no_core_files{0, 0};  // a crash is an ordinary outcome here
    setrlimit(RLIMIT_CORE, &no_core_files);
    choose_driver(argc > 2 ? argv[2] : "", argc > 3 ? argv[3] : "");
    open_report();
    test.body();
    return conclude();
  }
  fmt::print(stderr, "usage: refcl-cases --list | CASE [PLATFORM [LIBRARY]]\n");
  return 2;
}
