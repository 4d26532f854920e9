// The back half of the compiler: from an executable module to machine code.
#pragma once

#include <memory>

#include "compiler/cache/cache.hpp"
#include "compiler/executable.hpp"
#include "compiler/module.hpp"

namespace refcl::compiler::jit {

// Cheap: it generates nothing until Executable::code is called. The cache must outlive the executable.
std::unique_ptr<Executable> load(const Device& device, std::shared_ptr<const Module> module, const cache::Cache& cache);

}  // namespace refcl::compiler::jit
