// Assignments to some components of a vector in shared memory.
#pragma once

namespace llvm {
class Function;
}

namespace refcl::compiler {

// Clang compiles `p->x = v` to a load and a store of the whole vector, which would undo another work-item's write to
// `p->y`. This stores only the components that are assigned.
void narrow_component_stores(llvm::Function& function);

}  // namespace refcl::compiler
