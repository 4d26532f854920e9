// An executable module made ready to run on this machine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "compiler/abi/check_tables.hpp"
#include "compiler/abi/host_variable.hpp"
#include "compiler/abi/launch.hpp"
#include "compiler/abi/long_side.hpp"

namespace refcl::compiler {

// The machine code of one kernel. Any number of threads may run it at once.
class KernelCode {
 public:
  virtual ~KernelCode() = default;

  // The bytes of abi::GroupRange::scratch that one thread needs for this launch.
  virtual std::size_t scratch_size(const abi::Launch& launch) const noexcept = 0;

  // Runs the groups. Local memory reads as zero in each, unless the launch has an order_seed. It takes under 512 KiB of
  // stack, and the caller has set the floating-point mode.
  virtual void run(const abi::Launch& launch, const abi::GroupRange& range) const noexcept = 0;

  // Null unless the kernel is instrumented.
  virtual const abi::check::Tables* check_tables() const noexcept = 0;
};

// What one launch runs.
struct LaunchCode {
  const KernelCode* code = nullptr;
  const KernelCode* screened = nullptr;  // faster than instrumented `code`, if there is any: see abi/screen.hpp
  abi::LongSide long_side = abi::LongSide::neither;  // of the faster of the two
};

// Owns a program's program-scope variables and the code of its kernels, and frees both when it is destroyed.
class Executable {
 public:
  virtual ~Executable() = default;

  // The code of Module::kernels[index], for this launch and no other; it is generated when first needed.
  // Thread-safe. Throws std::exception with the reason if there can be none.
  virtual LaunchCode code(std::size_t index, const abi::Launch& launch) = 0;

  // The same without a lock or a use of LLVM, or nothing if some has yet to be generated.
  virtual std::optional<LaunchCode> existing_code(std::size_t index, const abi::Launch& launch) const noexcept = 0;

  // Whether the address lies among the program-scope variables. Thread-safe.
  virtual bool is_among_variables(std::uint64_t address) const noexcept = 0;

  // The variable that the host knows by this name, or null. Thread-safe. Throws as `code` does.
  virtual const abi::HostVariable* host_variable(std::string_view name) = 0;
};

}  // namespace refcl::compiler
