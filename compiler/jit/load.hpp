// The back half of the compiler: from an executable module to machine code.
#pragma once

#include <memory>

#include "compiler/cache/cache.hpp"
#include "compiler/coverage/probe_flags.hpp"
#include "compiler/executable.hpp"
#include "compiler/module.hpp"

namespace refcl::compiler::jit {

// Who is told of the code. This does not change it.
struct Audience {
  std::unique_ptr<const coverage::ProbeFlags> coverage = nullptr;  // which a module with probes must have
  bool perf = false;
};

// Cheap: it generates nothing until Executable::code is called. The cache must outlive the executable.
std::unique_ptr<Executable> load(const Device& device, std::shared_ptr<const Module> module, const cache::Cache& cache,
                                 Audience audience);

}  // namespace refcl::compiler::jit
