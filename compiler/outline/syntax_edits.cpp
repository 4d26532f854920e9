// Edits of declarations, statements and expressions.
#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/Stmt.h>

#include "compiler/outline/edits.hpp"

namespace refcl::compiler::outline {
namespace {

using Kind = Edit::Kind;
using clang::dyn_cast;
using clang::isa;

bool is_number(clang::QualType type) { return type->isArithmeticType() || type->isVectorType(); }

bool is_literal(const clang::Expr& expression) {
  return isa<clang::IntegerLiteral, clang::FloatingLiteral, clang::CharacterLiteral>(expression.IgnoreImpCasts());
}

// The statements that may stand in the place of this one.
llvm::SmallVector<const clang::Stmt*, 2> bodies_of(const clang::Stmt& statement) {
  if (const auto* branch = dyn_cast<clang::IfStmt>(&statement)) return {branch->getThen(), branch->getElse()};
  if (const auto* loop = dyn_cast<clang::ForStmt>(&statement)) return {loop->getBody()};
  if (const auto* loop = dyn_cast<clang::WhileStmt>(&statement)) return {loop->getBody()};
  if (const auto* loop = dyn_cast<clang::DoStmt>(&statement)) return {loop->getBody()};
  if (const auto* label = dyn_cast<clang::SwitchCase>(&statement)) return {label->getSubStmt()};
  if (const auto* label = dyn_cast<clang::LabelStmt>(&statement)) return {label->getSubStmt()};
  if (const auto* hinted = dyn_cast<clang::AttributedStmt>(&statement)) return {hinted->getSubStmt()};
  if (const auto* choice = dyn_cast<clang::SwitchStmt>(&statement)) {
    llvm::SmallVector<const clang::Stmt*, 2> cases;
    for (const clang::SwitchCase* one = choice->getSwitchCaseList(); one != nullptr; one = one->getNextSwitchCase())
      cases.push_back(one->getSubStmt());
    return cases;
  }
  return {};
}

class Finder {
 public:
  Finder(const clang::ASTContext& context, std::string_view kernel, std::vector<Edit>& edits)
      : file_{context.getSourceManager(), context.getLangOpts()}, kernel_(kernel), edits_(edits) {}

  void visit(const clang::Decl& declaration) {
    if (declaration.isImplicit() || !file_.part(declaration.getSourceRange())) return;
    const auto* function = dyn_cast<clang::FunctionDecl>(&declaration);
    const auto* type = dyn_cast<clang::TagDecl>(&declaration);
    const bool is_kernel = function != nullptr && function->getName() == llvm::StringRef(kernel_);
    const bool is_needed = is_kernel ? function->isThisDeclarationADefinition() : declaration.isReferenced();
    if (!is_needed && (type == nullptr || type->isFreeStanding()))
      add(Kind::unused, file_.with_semicolon(declaration.getSourceRange()));
    if (type != nullptr) {
      for (const clang::Decl* member : type->decls()) {
        if (isa<clang::FieldDecl>(member)) visit(*member);
      }
    }
    if (function == nullptr || !function->doesThisDeclarationHaveABody()) return;
    if (is_kernel) visit_parameters(*function);
    if (!is_kernel && is_needed) helpers_.push_back(function);
    visit(body_ = function->getBody());
  }

  // After all visits. A parameter that a helper function does not use goes together with its arguments.
  void add_unused_parameters() {
    for (const clang::FunctionDecl* helper : helpers_) {
      for (unsigned index = 0; index < helper->getNumParams(); ++index) {
        if (helper->getParamDecl(index)->isReferenced()) continue;
        std::vector<std::optional<Edit::Part>> parts;
        for (const clang::FunctionDecl* declaration : helper->redecls())
          parts.push_back(in_list(declaration->parameters(), index));
        for (const clang::CallExpr* call : calls_) {
          if (call->getDirectCallee()->getCanonicalDecl() == helper->getCanonicalDecl())
            parts.push_back(in_list(llvm::ArrayRef(call->getArgs(), call->getNumArgs()), index));
        }
        if (llvm::any_of(parts, [](const auto& part) { return !part; })) continue;
        Edit& edit = edits_.emplace_back(Edit{Kind::unused, {}});
        for (const auto& part : parts) edit.parts.push_back(*part);
      }
    }
  }

 private:
  void add(Kind kind, std::optional<Edit::Part> part, std::string text = "") {
    if (!part || file_.text_of(*part) == text) return;
    part->text = std::move(text);
    edits_.push_back({kind, {*std::move(part)}});
  }

  // Without the braces of a block.
  std::optional<std::string> contents_of(const clang::Stmt* statement) const {
    const auto part = statement != nullptr ? file_.with_semicolon(statement->getSourceRange()) : std::nullopt;
    if (!part) return std::nullopt;
    const std::string text = file_.text_of(*part);
    return text.starts_with('{') ? text.substr(1, text.rfind('}') - 1) : text;
  }

  // One of a list, with a comma. `previous` is the end of the one before, if any, and `next` is where the second
  // starts.
  std::optional<Edit::Part> in_list(clang::SourceLocation previous, clang::SourceRange own,
                                    clang::SourceLocation next) const {
    const auto whole = file_.part({previous.isValid() ? previous : own.getBegin(), own.getEnd()});
    const auto neighbour = file_.part(previous.isValid() ? previous : next);
    if (!whole || !neighbour) return std::nullopt;
    return previous.isValid() ? Edit::Part{neighbour->end, whole->end} : Edit::Part{whole->begin, neighbour->begin};
  }

  // Of parameters or arguments.
  std::optional<Edit::Part> in_list(const auto& list, unsigned index) const {
    if (list.size() == 1) return file_.part(list[0]->getSourceRange());
    return in_list(index != 0 ? list[index - 1]->getEndLoc() : clang::SourceLocation(), list[index]->getSourceRange(),
                   list[1]->getBeginLoc());
  }

  void visit_parameters(const clang::FunctionDecl& kernel) {
    const auto parameters = kernel.parameters();
    for (unsigned index = 0; index < parameters.size() && parameters.size() > 1; ++index) {
      const auto part = in_list(parameters, index);
      if (part && !parameters[index]->isReferenced()) edits_.push_back({Kind::parameter, {*part}, index});
    }
  }

  void visit_declarations(const clang::DeclStmt& statement) {
    const llvm::SmallVector<const clang::Decl*> all(statement.decls());
    const bool is_unused = llvm::none_of(all, [](const clang::Decl* one) { return one->isReferenced(); });
    if (is_unused) add(Kind::unused, file_.part(statement.getSourceRange()));
    for (std::size_t index = 0; index < all.size(); ++index) {
      const auto* variable = dyn_cast<clang::VarDecl>(all[index]);
      if (variable == nullptr) continue;
      if (!is_unused && !variable->isReferenced() && all.size() > 1)
        add(Kind::unused, in_list(index != 0 ? all[index - 1]->getEndLoc() : clang::SourceLocation(),
                                  {variable->getLocation(), variable->getEndLoc()}, all[1]->getLocation()));
      if (const clang::Expr* value = variable->getInit();
          value != nullptr && is_number(variable->getType()) && !is_literal(*value))
        add(Kind::initializer, file_.part(value->getSourceRange()), "0");
    }
  }

  void visit_control(const clang::Stmt& statement) {
    const std::optional<Edit::Part> whole = file_.with_semicolon(statement.getSourceRange());
    const auto* loop = dyn_cast<clang::ForStmt>(&statement);
    const std::string start = loop != nullptr ? contents_of(loop->getInit()).value_or("") : "";
    for (const clang::Stmt* body : bodies_of(statement)) {
      if (const auto text = contents_of(body)) add(Kind::control, whole, start + *text);
    }
    if (const auto* branch = dyn_cast<clang::IfStmt>(&statement); branch != nullptr && branch->getElse() != nullptr)
      add(Kind::statement, file_.with_semicolon({branch->getElseLoc(), branch->getEndLoc()}));
  }

  void visit_expression(const clang::Expr& expression) {
    const auto* cast = dyn_cast<clang::ImplicitCastExpr>(&expression);
    if (!expression.isPRValue() || is_literal(expression) ||
        (cast != nullptr && cast->getCastKind() != clang::CK_LValueToRValue))
      return;
    if (const auto* binary = dyn_cast<clang::BinaryOperator>(&expression);
        binary != nullptr && binary->isAssignmentOp())
      return;
    if (const auto* unary = dyn_cast<clang::UnaryOperator>(&expression);
        unary != nullptr && unary->isIncrementDecrementOp())
      return;
    const std::optional<Edit::Part> whole = file_.part(expression.getSourceRange());
    if (is_number(expression.getType()) && !isa<clang::ParenExpr>(expression)) {
      for (const char* constant : {"0", "1"}) add(Kind::expression, whole, constant);
    }
    for (const clang::Stmt* child : expression.children()) {
      const auto* operand = clang::dyn_cast_or_null<clang::Expr>(child);
      if (operand == nullptr || operand->getType()->isFunctionPointerType() ||
          is_number(operand->getType()) != is_number(expression.getType())) {
        continue;
      }
      if (const auto part = file_.part(operand->getSourceRange())) add(Kind::expression, whole, file_.text_of(*part));
    }
  }

  void visit(const clang::Stmt* statement) {
    if (statement == nullptr) return;
    if (const auto* declarations = dyn_cast<clang::DeclStmt>(statement)) visit_declarations(*declarations);
    if (const auto* expression = dyn_cast<clang::Expr>(statement)) visit_expression(*expression);
    if (const auto* call = dyn_cast<clang::CallExpr>(statement); call != nullptr && call->getDirectCallee() != nullptr)
      calls_.push_back(call);
    visit_control(*statement);
    for (const clang::Stmt* child : statement->children()) {
      if (isa<clang::CompoundStmt>(statement) && !isa<clang::DeclStmt>(child)) {
        const bool ends_function = statement == body_ && isa<clang::ReturnStmt>(child) && !child->children().empty();
        const std::optional<Edit::Part> whole = file_.with_semicolon(child->getSourceRange());
        if (!ends_function) add(Kind::statement, whole);
        if (isa<clang::CompoundStmt>(child)) add(Kind::control, whole, contents_of(child).value_or(""));
      }
      visit(child);
    }
  }

  const MainFile file_;
  const std::string_view kernel_;
  std::vector<Edit>& edits_;
  std::vector<const clang::FunctionDecl*> helpers_;
  std::vector<const clang::CallExpr*> calls_;
  const clang::Stmt* body_ = nullptr;  // of the function that is being visited
};

}  // namespace

void add_syntax_edits(const clang::ASTContext& context, std::string_view kernel, std::vector<Edit>& edits) {
  Finder finder(context, kernel, edits);
  for (const clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) finder.visit(*declaration);
  finder.add_unused_parameters();
}

}  // namespace refcl::compiler::outline
