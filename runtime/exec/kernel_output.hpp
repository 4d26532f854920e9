// Takes a launch's printf text to standard output, whole lines at a time.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "compiler/abi/launch.hpp"
#include "support/guarded.hpp"

namespace refcl {

class KernelOutput {
 public:
  // The text of one range of work-groups. Lines go out at once, so that a kernel that then hangs has still spoken.
  class Writer final : public abi::Output {
   public:
    Writer(KernelOutput& output, std::uint64_t first_group) : output_(output), first_group_(first_group) {}
    ~Writer();
    void write(std::string_view text) noexcept override;

   private:
    KernelOutput& output_;
    const std::uint64_t first_group_;
    std::string open_line_;
  };

  // Writes the lines that no newline ended, in the order of their work-groups.
  ~KernelOutput();

 private:
  Guarded<std::map<std::uint64_t, std::string>> open_lines_;
};

}  // namespace refcl
