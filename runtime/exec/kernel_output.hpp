// Takes a launch's printf text to standard output, whole lines at a time, and its failed assertions to standard error.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <string>

#include "compiler/abi/launch.hpp"
#include "support/error.hpp"
#include "support/guarded.hpp"

namespace refcl {

// Ends a launch in which an assertion has failed.
class FailedAssertion final : public Error {
 public:
  FailedAssertion() : Error(CL_INVALID_OPERATION, "an assertion in the kernel has failed") {}

  // As assert does on the host, unless the process has asked to survive.
  static void abort_process() noexcept;

  // For a process that runs the kernels of another: an assertion says nothing, and only fails its command.
  static void survive() noexcept;
};

class KernelOutput {
 public:
  // The text of one range of work-groups. Lines go out at once, so that a kernel that then hangs has still spoken.
  class Writer final : public abi::Output {
   public:
    Writer(KernelOutput& output, std::uint64_t first_group) : output_(output), first_group_(first_group) {}
    ~Writer();
    void write(std::string_view text) noexcept override;
    void fail_assertion(std::string_view text) noexcept override;

   private:
    KernelOutput& output_;
    const std::uint64_t first_group_;
    std::string open_line_;
  };

  // Writes the lines that no newline ended, in the order of their work-groups.
  ~KernelOutput();

  bool has_failed_assertion() const { return has_failed_assertion_; }

 private:
  std::atomic<bool> has_failed_assertion_ = false;
  Guarded<std::map<std::uint64_t, std::string>> open_lines_;
};

}  // namespace refcl
