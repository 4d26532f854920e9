// From a module's bitcode to object code, which holds no address and so suits any process on this machine.
#pragma once

#include <string>

#include "compiler/abi/check_tables.hpp"
#include "compiler/abi/coverage.hpp"
#include "compiler/abi/region.hpp"
#include "compiler/jit/excerpts.hpp"
#include "compiler/module.hpp"
#include "compiler/specialization.hpp"

namespace refcl::compiler::jit {

struct KernelObject {
  std::string bytes;  // an ELF object that defines abi::kRegionTable
  abi::KernelLayout layout;
  std::optional<abi::check::Tables> check_tables;  // which lack the addresses of variables
  std::vector<abi::coverage::Probe> probes;
  bool uses_program_variables = false;
};

// Both need a deep stack, and throw std::runtime_error.
KernelObject generate_kernel(const Device& device, const Excerpts& program, std::size_t index,
                             const Specialization& specialization);
std::string generate_program_variables(const Device& device, const Excerpts& program);

}  // namespace refcl::compiler::jit
