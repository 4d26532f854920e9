// Variables into registers, in time that is in proportion to the code in which each is alive.
#pragma once

namespace llvm {
class Function;
}

namespace refcl::compiler::passes {

// Takes each variable that is only ever loaded and stored whole. It leaves the rest, such as arrays, to SROA.
void promote_scalars(llvm::Function& function);

}  // namespace refcl::compiler::passes
