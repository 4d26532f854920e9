#include "conformance/harness/host.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "conformance/harness/verdict.hpp"

namespace refcl::conformance {

int fork_and_wait(const std::function<void()>& body) {
  step("fork");
  const pid_t child = fork();
  expect(child >= 0, "fork failed");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    body();
    _exit(0);
  }
  int status = 0;
  expect(waitpid(child, &status, 0) == child, "waitpid failed");
  return status;
}

void in_child(const std::function<void()>& body) {
  const int status = fork_and_wait(body);
  expect(WIFEXITED(status), "the child process was killed by signal {}", WTERMSIG(status));
  if (WEXITSTATUS(status) == kSkippedStatus) _exit(kSkippedStatus);
  expect(WEXITSTATUS(status) == 0, "the child process exited with status {}", WEXITSTATUS(status));
}

void on_small_stack(const std::function<void()>& body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 10);
  const auto start = [](void* function) -> void* {
    (*static_cast<const std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_t thread;
  expect(pthread_create(&thread, &attributes, start, const_cast<std::function<void()>*>(&body)) == 0,
         "cannot start a thread with a small stack");
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

Capture::Capture(int descriptor) : descriptor_(descriptor), saved_(dup(descriptor)), file_(memfd_create("capture", 0)) {
  expect(saved_ >= 0 && file_ >= 0, "cannot capture file descriptor {}", descriptor);
  fcntl(file_, F_SETFL, O_APPEND);
  dup2(file_, descriptor_);
}

Capture::~Capture() {
  dup2(saved_, descriptor_);
  close(saved_);
  close(file_);
}

std::string Capture::text() const {
  std::string text(lseek(file_, 0, SEEK_END), '\0');
  expect(pread(file_, text.data(), text.size(), 0) == std::ssize(text), "cannot read captured output");
  return text;
}

TemporaryFolder::TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "refcl-case-XXXXXX") {
  expect(mkdtemp(path_.data()) != nullptr, "cannot make the folder {}", path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void TemporaryFolder::write(const std::string& name, const std::string& text) const {
  std::ofstream file(path_ + '/' + name);
  file << text << std::flush;
  expect(file.good(), "cannot write {} in {}", name, path_);
}

}  // namespace refcl::conformance
