#include "compiler/frontend/contraction.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/spir.hpp"

namespace refcl::compiler {
namespace {

struct Products {
  bool has_any = false;
  bool may_fuse = false;
};

void find_products(const clang::Stmt* statement, const clang::LangOptions& language, Products& products) {
  if (statement == nullptr) return;
  for (const clang::Stmt* child : statement->children()) find_products(child, language, products);
  const auto* product = llvm::dyn_cast<clang::BinaryOperator>(statement);
  if (product == nullptr || (product->getOpcode() != clang::BO_Mul && product->getOpcode() != clang::BO_MulAssign))
    return;
  products.has_any = true;
  products.may_fuse |= product->getFPFeaturesInEffect(language).getFPContractMode() != clang::LangOptions::FPM_Off;
}

}  // namespace

void mark_uncontracted_functions(const clang::ASTContext& context, llvm::Module& ir) {
  for (const clang::Decl* declaration : context.getTranslationUnitDecl()->noload_decls()) {
    const auto* source = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (source == nullptr || !source->doesThisDeclarationHaveABody() || source->getIdentifier() == nullptr) continue;
    Products products;
    find_products(source->getBody(), context.getLangOpts(), products);
    if (!products.has_any || products.may_fuse) continue;
    for (const std::string& name : {source->getName().str(), (spir::kKernelBodyPrefix + source->getName()).str()}) {
      if (llvm::Function* function = ir.getFunction(name)) function->addFnAttr(spir::kNoContraction);
    }
  }
}

}  // namespace refcl::compiler
