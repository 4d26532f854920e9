// Notices a program that has been overwritten in memory, so that nothing made from it is run, cached or saved.
//
// Kernels share the driver's address space, and one that writes outside the application's own memory can reach the
// heap.
#pragma once

#include <stdexcept>

#include "compiler/cache/digest.hpp"
#include "compiler/cache/encoding.hpp"
#include "compiler/module.hpp"

namespace refcl::compiler::cache {

inline void require_digest(const Digest& found, const Digest& expected) {
  if (found == expected) return;
  throw std::runtime_error(
      "the program has been overwritten in memory, probably by an out-of-bounds write; 'refcl check' finds those of "
      "kernels");
}

inline Digest digest_of_contents(const Module& module) {
  auto& [kind, options, sources, bitcode, kernels, variables_size, digest] = module;  // a new field does not compile
  return digest_of(encode(kind, options, sources, digest_of(bitcode), kernels, variables_size));
}

inline void seal(Module& module) {
  const auto [low, high] = digest_of_contents(module);
  module.digest = {low, high};
}

inline void require_intact(const Module& module) {
  require_digest(digest_of_contents(module), {module.digest[0], module.digest[1]});
}

}  // namespace refcl::compiler::cache
