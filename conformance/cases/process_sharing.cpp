// The driver as a guest in a process: threads, stacks, symbols and output.
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <barrier>
#include <cstdlib>
#include <thread>

#include "conformance/harness/harness.hpp"

namespace refcl::conformance {
namespace {

CASE("process/calls-are-thread-safe", required::kHostThreads,
     "Threads may race for the first call, build at once, and share a context, a queue, a program and a buffer.") {
  constexpr int kThreads = 4;
  constexpr int kRounds = 100;
  const auto on_all_threads = [](const std::function<void()>& body) {
    std::barrier start(kThreads);
    std::array<std::jthread, kThreads> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        start.arrive_and_wait();
        body();
      });
    }
  };
  // The loader's own start-up is not under test.
  cl_platform_id id = platform();
  on_all_threads([&] { expect_working(Session(first_device(id))); });

  const Session session;
  const Program program = session.build("kernel void k(global int* sum, global int* term) { *sum += *term; }");
  const Memory sum = session.ints(1);
  on_all_threads([&] {
    for (int round = 0; round < kRounds; ++round) {
      const Kernel kernel = kernel_of(program);
      const Memory term = session.ints(1, 3);
      CHECK(clRetainMemObject(sum));
      const Memory second_reference(sum.get());
      set_arguments(kernel, sum, term);
      const Event event = launch(session.queue, kernel, {1});
      if (round % 10 == 0) wait(event);
    }
  });
  expect_all(read(session.queue, sum), 3 * kThreads * kRounds, "the sum");
}

CASE("process/small-stack-is-enough", kReference,
     "A thread with a stack of 256 KiB can build and run deeply nested source.") {
  on_small_stack([] {
    const Session session;
    std::string sum = "x";
    for (int i = 0; i < 200; ++i) sum = fmt::format("({} + 1)", sum);
    const Kernel kernel = session.kernel(fmt::format("kernel void k(global int* out, int x) {{ *out = {}; }}", sum));
    expect_all(run(session, kernel, {1}, 1, 5), 205, "the result");
  });
}

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> names;
  const auto collect = [](dl_phdr_info* library, size_t, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(collect, &names);
  return names;
}

CASE("process/no-llvm-symbol-is-visible", kReference,
     "After a build, no library in the process exports a symbol of LLVM or Clang.") {
  const Session session;
  expect_working(session);
  for (const std::string& name : loaded_libraries()) {
    void* library = dlopen(name.empty() ? nullptr : name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    for (const char* symbol :
         {"LLVMContextCreate", "_ZN4llvm11LLVMContextC1Ev", "_ZN4llvm2cl6Option11addArgumentEv", "_ZN4llvm4errsEv",
          "_ZTVN4llvm11raw_ostreamE", "_ZN5clang19getClangFullVersionB5cxx11Ev"}) {
      expect(dlsym(library, symbol) == nullptr, "{} is visible through '{}'", symbol, name);
    }
    dlclose(library);
  }
}

CASE("process/nothing-is-printed", kReference, "Warnings, failed builds and refused calls print nothing.") {
  unsetenv("REFCL_LOG");
  const Capture output(STDOUT_FILENO);
  const Capture errors(STDERR_FILENO);
  in_child([] {
    {
      const Session session;
      expect_working(session);
      session.build("#warning careful\nkernel void k() {}");
      const Program broken = session.source("not a program");
      expect(clBuildProgram(broken, 0, nullptr, "", nullptr, nullptr) != CL_SUCCESS, "nonsense built");
      expect(clBuildProgram(broken, 0, nullptr, "-no-such-option", nullptr, nullptr) != CL_SUCCESS, "nonsense built");
      expect(clCreateBuffer(session.context, 0, 0, nullptr, nullptr) == nullptr, "an empty buffer was made");
    }
    std::exit(0);
  });
  expect(output.text().empty(), "standard output got: {}", output.text());
  expect(errors.text().empty(), "standard error got: {}", errors.text());
}

}  // namespace
}  // namespace refcl::conformance
