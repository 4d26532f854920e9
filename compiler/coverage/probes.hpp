// The two passes of coverage. Between them a probe is a call, which the checks take for no access to memory.
#pragma once

#include <deque>
#include <vector>

#include "compiler/abi/coverage.hpp"
#include "compiler/abi/region.hpp"
#include "compiler/sources/source_map.hpp"

namespace llvm {
class Module;
}

namespace refcl::compiler::coverage {

inline constexpr const char* kProbeFunction = "__refcl_probe";

// add_probes.cpp: for a whole program, whose line tables name those files.
abi::coverage::Map add_probes(llvm::Module& module, const std::deque<sources::NamedFile>& files);

// lower_probes.cpp: makes each probe of one kernel set a flag in scratch storage. Returns the probe of each flag.
std::vector<abi::coverage::Probe> lower_probes(llvm::Module& module, abi::KernelLayout& layout);

}  // namespace refcl::compiler::coverage
