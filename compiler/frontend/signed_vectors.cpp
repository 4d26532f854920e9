#include "compiler/frontend/signed_vectors.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <map>

#include "compiler/ir/spir.hpp"

namespace refcl::compiler {
namespace {

// By line and column. All operators of a macro have one position, which counts only if they are all signed.
using Signedness = std::map<std::pair<unsigned, unsigned>, bool>;

bool may_overflow(const clang::Stmt& statement) {
  using namespace clang;
  if (const auto* binary = llvm::dyn_cast<BinaryOperator>(&statement))
    return llvm::is_contained({BO_Add, BO_Sub, BO_Mul, BO_AddAssign, BO_SubAssign, BO_MulAssign}, binary->getOpcode());
  const auto* unary = llvm::dyn_cast<UnaryOperator>(&statement);
  return unary != nullptr && (unary->isIncrementDecrementOp() || unary->getOpcode() == UO_Minus);
}

void collect(const clang::Stmt* statement, const clang::SourceManager& sources, Signedness& signedness) {
  if (statement == nullptr) return;
  for (const clang::Stmt* child : statement->children()) collect(child, sources, signedness);
  if (!may_overflow(*statement)) return;
  const auto& operation = *llvm::cast<clang::Expr>(statement);
  const clang::QualType type = operation.getType();
  if (!type->isVectorType() || !type->hasIntegerRepresentation()) return;
  for (const clang::SourceLocation location : {operation.getExprLoc(), sources.getFileLoc(operation.getExprLoc())}) {
    const clang::PresumedLoc position = sources.getPresumedLoc(location);
    if (position.isInvalid()) continue;
    bool& is_signed = signedness.try_emplace({position.getLine(), position.getColumn()}, true).first->second;
    is_signed = is_signed && type->hasSignedIntegerRepresentation();
  }
}

// Narrower components are left out. As scalars they would be promoted, and programs count on them to wrap.
bool is_wide_vector_arithmetic(const llvm::Instruction& instruction) {
  using llvm::Instruction;
  return llvm::is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul}, instruction.getOpcode()) &&
         instruction.getType()->isVectorTy() && instruction.getType()->getScalarSizeInBits() >= 32;
}

}  // namespace

void mark_signed_vectors(const clang::ASTContext& syntax, llvm::Module& ir) {
  Signedness signedness;
  for (const clang::Decl* declaration : syntax.getTranslationUnitDecl()->decls()) {
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (function != nullptr && function->doesThisDeclarationHaveABody())
      collect(function->getBody(), syntax.getSourceManager(), signedness);
  }
  for (llvm::Function& function : ir) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      const llvm::DebugLoc& location = instruction.getDebugLoc();
      if (!location || !is_wide_vector_arithmetic(instruction)) continue;
      const auto known = signedness.find({location.getLine(), location.getCol()});
      if (known != signedness.end() && known->second)
        instruction.setMetadata(spir::kSigned, llvm::MDNode::get(ir.getContext(), {}));
    }
  }
}

}  // namespace refcl::compiler
