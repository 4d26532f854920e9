// One program's files for `refcl cover`: see abi/coverage.hpp.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "compiler/abi/coverage.hpp"

namespace refcl::compiler::coverage {

class ProbeFlags {
 public:
  // `stem` is the path of both files, less their extensions. Throws std::system_error.
  ProbeFlags(const std::string& stem, const abi::coverage::Map& map);
  ~ProbeFlags();
  ProbeFlags(const ProbeFlags&) = delete;
  ProbeFlags& operator=(const ProbeFlags&) = delete;

  // Sets each of the probes whose own flag is not zero. Thread-safe.
  void merge(std::span<const abi::coverage::Probe> probes, const std::byte* own_flags) const noexcept;

 private:
  std::span<std::uint8_t> flags_;
};

}  // namespace refcl::compiler::coverage
