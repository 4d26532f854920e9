// Makes a module's debug information name the places of a SourceMap.
#pragma once

#include "compiler/sources/source_map.hpp"

namespace llvm {
class Module;
}

namespace refcl::compiler::sources {

// The module must be wholly loaded. A line that the map lacks stays as it is.
void rename_lines(llvm::Module& module, SourceMap& map);

}  // namespace refcl::compiler::sources
