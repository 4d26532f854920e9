// starve [SHORTAGE]: takes memory, threads, cores or disk away from an application at each stage of its work. Each call
// must succeed or say that it is out of something, and when the shortage is over the same objects must work.
#include <dlfcn.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <span>

#include "conformance/harness/harness.hpp"

namespace {

// How many more requests are granted.
class Ration {
 public:
  void set(long count) { left_ = count; }
  void lift() { left_ = std::numeric_limits<long>::max(); }
  bool take() { return left_-- > 0; }

 private:
  std::atomic<long> left_ = std::numeric_limits<long>::max();
};

Ration threads;
Ration allocations;

}  // namespace

// RLIMIT_NPROC does not hold for root, so threads are rationed here.
extern "C" [[gnu::visibility("default")]] int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                                             void* (*start)(void*), void* argument) noexcept {
  static const auto real = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  return threads.take() ? real(thread, attributes, start, argument) : EAGAIN;
}

void* operator new(size_t size) {
  void* block = allocations.take() ? std::malloc(size) : nullptr;
  return block != nullptr ? block : throw std::bad_alloc();
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { std::free(block); }

namespace refcl::conformance {
namespace {

constexpr int kRefusedStatus = 3;

// How far the application has come.
enum Stage { nothing, has_context, has_kernel, has_run };

// Goes on from where it was refused.
class Application {
 public:
  bool reach(Stage goal) {
    return (goal < has_context || make_context()) && (goal < has_kernel || make_kernel()) &&
           (goal < has_run || compute());
  }

 private:
  static constexpr size_t kItems = size_t{1} << 19;

  static bool granted(cl_int code, const char* call) {
    const bool is_out =
        code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES || code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (code != CL_SUCCESS && !is_out) allocations.lift();  // for the message
    if (!is_out) expect_code(code, CL_SUCCESS, call);
    return !is_out;
  }

  template <class Object, class Function, class... Arguments>
  static bool have(Object& object, Function create, Arguments... arguments) {
    cl_int code = CL_SUCCESS;
    if (object == nullptr) object = Object(create(arguments..., &code));
    return granted(code, "making an object");
  }

  bool make_context() {
    return have(context_, clCreateContext, nullptr, 1U, &device_, nullptr, nullptr) &&
           have(queue_, clCreateCommandQueue, context_.get(), device_, 0U);
  }

  bool make_kernel() {
    const char* source = R"(
        kernel void k(global int* data, int rounds) {
          for (int i = 0; i < rounds; ++i) data[get_global_id(0)] += get_local_id(0) + (int)cos(0.f * i);
        })";
    return have(program_, clCreateProgramWithSource, context_.get(), 1U, &source, nullptr) &&
           (kernel_ != nullptr || granted(clBuildProgram(program_, 0, nullptr, "", nullptr, nullptr), "a build")) &&
           have(kernel_, clCreateKernel, program_.get(), "k");
  }

  // Each command lists the one before, so that a failure reaches the last.
  bool compute() {
    const int start = 7;
    const int rounds = 2;
    const size_t local = 64;
    Memory buffer;
    std::array<Event, 3> events;
    const auto count = [](cl_event, cl_int, void* signal) { static_cast<Signal*>(signal)->raise(); };
    const bool is_enqueued = have(buffer, clCreateBuffer, context_.get(), 0U, kItems * sizeof(int), nullptr) &&
                             granted(clSetKernelArg(kernel_, 0, sizeof(cl_mem), buffer.address()), "an argument") &&
                             granted(clSetKernelArg(kernel_, 1, sizeof rounds, &rounds), "an argument") &&
                             granted(clEnqueueFillBuffer(queue_, buffer, &start, sizeof start, 0, kItems * sizeof(int),
                                                         0, nullptr, events[0].receive()),
                                     "a fill") &&
                             granted(clEnqueueNDRangeKernel(queue_, kernel_, 1, nullptr, &kItems, &local, 1,
                                                            events[0].address(), events[1].receive()),
                                     "a launch") &&
                             granted(clEnqueueReadBuffer(queue_, buffer, CL_FALSE, 0, kItems * sizeof(int),
                                                         result_.data(), 1, events[1].address(), events[2].receive()),
                                     "a read") &&
                             granted(clSetEventCallback(events[2], CL_COMPLETE, count, &called_), "a callback");
    if (!is_enqueued) return false;
    called_.wait("waiting for the callback", ++callbacks_);
    if (!granted(clFinish(queue_), "clFinish") || !granted(status_of(events[2]), "a command")) return false;
    expect_each(result_, [&](size_t i) { return start + rounds * (i % local + 1); }, "the result");
    return true;
  }

  cl_device_id device_ = first_device(platform());
  Context context_;
  Queue queue_;
  Program program_;
  Kernel kernel_;
  std::vector<int> result_ = std::vector<int>(kItems);
  Signal called_;
  size_t callbacks_ = 0;
};

void cap_memory(rlim_t bytes) {
  rlimit limit = {};
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = std::min(bytes, limit.rlim_max);
  expect(setrlimit(RLIMIT_AS, &limit) == 0, "cannot limit the address space");
}

void leave_mebibytes(long count) {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  cap_memory(pages * sysconf(_SC_PAGESIZE) + (count << 20));
}

// In a process of its own. Returns whether a call was refused.
bool starve(const std::string& name, Stage from, const std::function<void()>& impose) {
  const int status = fork_and_wait([&] {
    alarm(120);
    Application application;
    expect(application.reach(from), "a call was refused before the shortage");
    impose();
    const bool got_through = application.reach(has_run);
    threads.lift();
    allocations.lift();
    cap_memory(RLIM_INFINITY);
    expect(application.reach(has_run), "a call was refused after the shortage");
    _exit(got_through ? 0 : kRefusedStatus);
  });
  const bool was_refused = WIFEXITED(status) && WEXITSTATUS(status) == kRefusedStatus;
  if (status != 0 && !was_refused) {
    add_failure(fmt::format("{} from stage {}: wait status {:#x}", name, static_cast<int>(from), status));
  }
  return was_refused;
}

// The amounts go from too little to enough.
void starve_by_degrees(const char* what, std::span<const Stage> stages, std::span<const long> amounts,
                       void (*leave)(long)) {
  size_t refusals = 0;
  for (const Stage from : stages) {
    for (const long amount : amounts) {
      const bool was_refused = starve(fmt::format("{} {}", amount, what), from, [&] { leave(amount); });
      expect(!was_refused || amount != amounts.back(), "{} {} were not enough", amount, what);
      refusals += was_refused ? 1 : 0;
    }
  }
  fmt::print("{}: {} of {} runs were refused, and went on later\n", what, refusals, stages.size() * amounts.size());
  std::fflush(stdout);
  expect(refusals != 0, "a lack of {} had no effect", what);
}

constexpr std::array kAllStages = {nothing, has_context, has_kernel, has_run};

void lack_of_memory() {
  constexpr std::array<long, 14> kAmounts = {0, 1, 3, 9, 20, 40, 80, 130, 200, 400, 520, 600, 700, 4000};
  starve_by_degrees("MiB", kAllStages, kAmounts, leave_mebibytes);
}

void lack_of_threads() {
  constexpr std::array<long, 8> kAmounts = {0, 1, 2, 3, 4, 5, 7, 100};
  starve_by_degrees("threads", kAllStages, kAmounts, [](long count) { threads.set(count); });
}

// Every allocation of a launch and its transfers, on whichever thread, is the first to fail once.
void lack_of_allocations() {
  in_child([] {
    Application application;
    expect(application.reach(has_run), "a call was refused before the shortage");
    long count = 0;
    for (bool got_through = false; !got_through; ++count) {
      allocations.set(count);
      got_through = application.reach(has_run);
      allocations.lift();
      expect(application.reach(has_run), "a call was refused after a shortage from allocation {} on", count);
    }
    expect(count > 10, "the driver's allocations are not rationed");
  });
}

// These only cost time.
void must_not_matter(const std::string& name, const std::function<void()>& prepare) {
  in_child([&] {
    prepare();
    expect(!starve(name, nothing, [] {}), "a call was refused with {}", name);
    if (conclude() != 0) _exit(kFailedStatus);
  });
}

void lack_of_cores() {
  for (const char* count : {"", "4"}) {
    must_not_matter(fmt::format("one core and REFCL_THREADS={}", count), [&] {
      cpu_set_t set;
      CPU_ZERO(&set);
      CPU_SET(sched_getcpu(), &set);
      expect(sched_setaffinity(0, sizeof set, &set) == 0, "cannot keep to one core");
      setenv("REFCL_THREADS", count, 1);
    });
  }
}

// Not even root can write to /proc.
void lack_of_disk() {
  for (const char* home : {"", "/no/such/home", "/proc"}) {
    must_not_matter(fmt::format("HOME={}", home), [&] {
      for (const char* name : {"REFCL_CACHE", "XDG_CACHE_HOME", "HOME"}) unsetenv(name);
      if (*home != '\0') setenv("HOME", home, 1);
    });
  }
  must_not_matter("a full disk", [] {
    for (const char* name : {"REFCL_TIMELINE", "REFCL_REPORT"}) setenv(name, "/dev/full", 1);
    setenv("REFCL_CHECK", "leak", 1);
  });
}

}  // namespace
}  // namespace refcl::conformance

int main(int argc, char** argv) {
  using namespace refcl::conformance;
  constexpr std::pair<std::string_view, void (*)()> kShortages[] = {{"memory", lack_of_memory},
                                                                    {"threads", lack_of_threads},
                                                                    {"allocations", lack_of_allocations},
                                                                    {"cores", lack_of_cores},
                                                                    {"disk", lack_of_disk}};
  setenv("REFCL_THREADS", "4", 0);
  size_t tried = 0;
  for (const auto& [name, run] : kShortages) {
    if (argc > 1 && name != argv[1]) continue;
    in_child([&] {
      run();
      if (conclude() != 0) _exit(kFailedStatus);
    });
    ++tried;
  }
  expect(tried != 0, "usage: starve [memory|threads|allocations|cores|disk]");
}
