// Tells the checker which arithmetic on vectors is signed. Clang shows that in the IR only for scalars.
#pragma once

namespace clang {
class ASTContext;
}
namespace llvm {
class Module;
}

namespace refcl::compiler {

// Gives those instructions the metadata spir::kSigned. It matches them to the syntax tree by their source positions.
void mark_signed_vectors(const clang::ASTContext& syntax, llvm::Module& ir);

}  // namespace refcl::compiler
