// A program's bitcode, cut down to few kernels.
//
// Even a lazy reader of bitcode sets up every symbol in it. If each kernel were read from the whole program, launching
// them all would take time quadratic in their number. So a long list of kernels is cut into parts, and those again.
#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "compiler/cache/digest.hpp"
#include "compiler/module.hpp"

namespace refcl::compiler::jit {

// Thread-safe. Each excerpt is cut when it is first needed, and is the same whichever were cut before it.
class Excerpts {
 public:
  explicit Excerpts(const Module& module) : module_(module), digest_(cache::digest_of(module.bitcode)) {}

  const Module& module() const { return module_; }

  // Bitcode that has this kernel and all that it reaches, and lives as long as this object.
  // The first call for a kernel needs a deep stack. Throws std::runtime_error, also if the bitcode has been
  // overwritten.
  std::string_view with_kernel(std::size_t index) const;

 private:
  using Range = std::pair<std::size_t, std::size_t>;  // the first kernel and the count

  struct Part {
    std::string bitcode;
    cache::Digest digest;
  };

  const Module& module_;
  const cache::Digest digest_;
  mutable std::mutex mutex_;
  mutable std::map<Range, std::optional<Part>> parts_;  // none for a part that is not worth its memory
};

}  // namespace refcl::compiler::jit
