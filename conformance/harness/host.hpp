// What an application may do around a driver: fork, use a small stack, redirect its output.
#pragma once

#include <functional>
#include <string>

namespace refcl::conformance {

// Runs `body` in a forked child, and returns its wait status. The child ends without exit handlers, unless `body` calls
// exit. A child forked before the first OpenCL call loads the driver afresh, so it can change its variables first.
int fork_and_wait(const std::function<void()>& body);

// The same, but the child must succeed. Its failure or skip is the case's.
void in_child(const std::function<void()>& body);

// Runs `body` on a thread with a stack of 256 KiB.
void on_small_stack(const std::function<void()>& body);

// Collects what this process and its children write to a file descriptor, for as long as it lives.
class Capture {
 public:
  explicit Capture(int descriptor);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();

  // Without what is still in the buffers of stdio.
  std::string text() const;

 private:
  int descriptor_;
  int saved_;
  int file_;
};

// A new folder that is removed with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }
  void write(const std::string& name, const std::string& text) const;

 private:
  std::string path_;
};

}  // namespace refcl::conformance
