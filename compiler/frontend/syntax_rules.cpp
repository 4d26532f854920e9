// Keeps the bodies of inline functions, gives constant divisions their defined results, repairs event arrays and
// vector literals, and refuses huge initializers.
#include "compiler/frontend/syntax_rules.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclGroup.h>
#include <clang/AST/Expr.h>

namespace refcl::compiler {
namespace {

// C99 lets a compiler drop an inline definition and call an external one, which kernels never supply.
void keep_inline_definition(clang::FunctionDecl& function) {
  if (!function.isInlined()) return;
  function.dropAttr<clang::NoInlineAttr>();
  if (function.hasAttr<clang::DeviceKernelAttr>()) function.setInlineSpecified(false);
}

using Elements = llvm::SmallVector<llvm::APSInt>;

// The elements of a constant integer or vector of integers; none for any other expression.
Elements evaluate(const clang::Expr& expression, const clang::ASTContext& context) {
  clang::Expr::EvalResult result;
  if (expression.containsErrors() || !expression.EvaluateAsRValue(result, context)) return {};
  if (result.Val.isInt()) return {result.Val.getInt()};
  Elements elements;
  if (result.Val.isVector())
    for (unsigned i = 0; i < result.Val.getVectorLength(); ++i) elements.push_back(result.Val.getVectorElt(i).getInt());
  return elements;
}

clang::Expr* make_constant(const Elements& elements, const clang::Expr& like, clang::ASTContext& context) {
  const clang::SourceLocation place = like.getExprLoc();
  const auto* vector = like.getType()->getAs<clang::VectorType>();
  if (vector == nullptr) return clang::IntegerLiteral::Create(context, elements[0], like.getType(), place);
  llvm::SmallVector<clang::Expr*> literals;
  for (const llvm::APSInt& element : elements)
    literals.push_back(clang::IntegerLiteral::Create(context, element, vector->getElementType(), place));
  auto* list = new (context) clang::InitListExpr(context, place, literals, place);
  list->setType(like.getType());
  return list;
}

// Clang folds `5 / 0` and `INT_MIN / -1` to poison before any pass can guard them. What refcl promises for both, and
// for the remainders, is what a divisor of 1 gives.
void define_constant_division(clang::BinaryOperator& division, clang::ASTContext& context) {
  Elements divisors = evaluate(*division.getRHS(), context);
  if (llvm::none_of(divisors, [](const llvm::APSInt& d) { return d.isZero() || d.isAllOnes(); })) return;
  const Elements dividends = evaluate(*division.getLHS(), context);
  if (dividends.size() != divisors.size()) return;
  for (auto [dividend, divisor] : llvm::zip(dividends, divisors))
    if (divisor.isZero() || (divisor.isSigned() && divisor.isAllOnes() && dividend.isMinSignedValue())) divisor = 1;

  // The old divisor stays for its side effects.
  clang::Expr* old = division.getRHS();
  division.setRHS(clang::BinaryOperator::Create(context, old, make_constant(divisors, *old, context), clang::BO_Comma,
                                                old->getType(), clang::VK_PRValue, clang::OK_Ordinary,
                                                old->getExprLoc(), {}));
}

bool is_list_of_zeros(const clang::Stmt* statement) {
  if (const auto* literal = llvm::dyn_cast_or_null<clang::IntegerLiteral>(statement))
    return literal->getValue().isZero();
  return llvm::isa_and_present<clang::RecoveryExpr, clang::InitListExpr>(statement) &&
         llvm::all_of(statement->children(), is_list_of_zeros);
}

// Clang gives up on `event_t events[2] = {0, 0}` without a message.
void repair_event_array(clang::VarDecl& variable, clang::ASTContext& context) {
  if (variable.hasInit() && variable.getInit()->containsErrors() &&
      context.getBaseElementType(variable.getType())->isEventT() && is_list_of_zeros(variable.getInit()))
    variable.setInit(new (context) clang::ImplicitValueInitExpr(variable.getType()));
}

// Clang merges the swizzles of a vector literal into one shuffle, and crashes if an earlier part was folded to a
// constant, as in `(int3)((int2)(1), f().z)`. It does not look for swizzles inside parentheses.
void hide_swizzles(clang::InitListExpr& list, clang::ASTContext& context) {
  for (unsigned index = 0; index < list.getNumInits(); ++index) {
    if (auto* swizzle = llvm::dyn_cast_or_null<clang::ExtVectorElementExpr>(list.getInit(index))) {
      list.setInit(index, new (context) clang::ParenExpr(swizzle->getBeginLoc(), swizzle->getEndLoc(), swizzle));
    }
  }
}

// Where Clang has given up without a message, its code generator would crash.
void report_unexplained_error(const clang::RecoveryExpr& expression, clang::DiagnosticsEngine& diagnostics) {
  diagnostics.Report(expression.getBeginLoc(), diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                                           "this expression cannot be compiled here"));
}

// However short its text, an initializer is written out in full, and copied several times on its way to machine code.
void check_initializer(const clang::Expr& initializer, clang::ASTContext& context) {
  constexpr unsigned kMaxMebibytes = 256;
  const auto size = context.getTypeSizeInCharsIfKnown(initializer.getType());
  if (!size || size->getQuantity() <= std::int64_t{kMaxMebibytes} << 20) return;
  clang::DiagnosticsEngine& diagnostics = context.getDiagnostics();
  diagnostics.Report(initializer.getBeginLoc(), diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                                            "an initializer may fill at most %0 MiB"))
      << kMaxMebibytes;
}

void rewrite(clang::Stmt* statement, clang::ASTContext& context) {
  if (statement == nullptr) return;
  if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement))
    for (clang::Decl* declaration : declarations->decls())
      if (auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration)) repair_event_array(*variable, context);
  if (const auto* error = llvm::dyn_cast<clang::RecoveryExpr>(statement))
    return report_unexplained_error(*error, context.getDiagnostics());
  if (llvm::isa<clang::InitListExpr, clang::StringLiteral>(statement))
    check_initializer(*llvm::cast<clang::Expr>(statement), context);

  for (clang::Stmt* child : statement->children()) rewrite(child, context);
  if (auto* block = llvm::dyn_cast<clang::BlockExpr>(statement)) rewrite(block->getBody(), context);
  if (auto* list = llvm::dyn_cast<clang::InitListExpr>(statement)) hide_swizzles(*list, context);
  auto* operation = llvm::dyn_cast<clang::BinaryOperator>(statement);
  if (operation != nullptr && (operation->getOpcode() == clang::BO_Div || operation->getOpcode() == clang::BO_Rem) &&
      operation->getType()->hasIntegerRepresentation())
    define_constant_division(*operation, context);
}

class SyntaxRules final : public clang::ASTConsumer {
  bool HandleTopLevelDecl(clang::DeclGroupRef declarations) override {
    for (clang::Decl* declaration : declarations) {
      clang::ASTContext& context = declaration->getASTContext();
      if (context.getDiagnostics().hasErrorOccurred()) break;
      auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (function != nullptr && function->doesThisDeclarationHaveABody()) {
        keep_inline_definition(*function);
        rewrite(function->getBody(), context);
      }
      auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
      if (variable == nullptr || !variable->hasInit()) continue;
      check_initializer(*variable->getInit(), context);
      if (variable->getType()->isBlockPointerType()) rewrite(variable->getInit(), context);
    }
    return true;
  }
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> make_syntax_rules() { return std::make_unique<SyntaxRules>(); }

}  // namespace refcl::compiler
