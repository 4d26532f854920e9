// Edits that remove all statements which use a name, and so on with the variables that those declare. What is left
// still builds, so one try can remove a whole strand of a kernel.
#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <llvm/ADT/MapVector.h>

#include <set>

#include "compiler/outline/edits.hpp"

namespace refcl::compiler::outline {
namespace {

// Smaller ones are as soon found among the single statements.
constexpr std::size_t kFewestStatements = 4;
constexpr std::size_t kMostSlices = 64;

class Slicer {
 public:
  explicit Slicer(const clang::ASTContext& context) : file_{context.getSourceManager(), context.getLangOpts()} {
    for (const clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) {
      const auto* function = clang::dyn_cast<clang::FunctionDecl>(declaration);
      if (function != nullptr && function->doesThisDeclarationHaveABody()) visit(function->getBody(), nullptr);
    }
  }

  void add_to(std::vector<Edit>& edits) const {
    std::set<std::set<std::size_t>> slices;
    for (const auto& [name, users] : users_) slices.insert(slice_from(name));
    std::vector<Edit> found;
    for (const std::set<std::size_t>& slice : slices) {
      const auto is_fixed = [&](std::size_t index) { return !statements_[index].part; };
      if (slice.size() < kFewestStatements || llvm::any_of(slice, is_fixed)) continue;
      Edit& edit = found.emplace_back(Edit{Edit::Kind::slice, {}});
      for (const std::size_t index : slice) edit.parts.push_back(*statements_[index].part);
    }
    std::ranges::sort(found, std::greater(),
                      [](const Edit& edit) { return std::pair(edit.parts.size(), edit.parts[0].begin); });
    found.erase(found.begin() + static_cast<std::ptrdiff_t>(std::min(found.size(), kMostSlices)), found.end());
    std::ranges::move(found, std::back_inserter(edits));
  }

 private:
  // One that stands in a block.
  struct Statement {
    std::optional<Edit::Part> part;  // none if it cannot be removed
    std::vector<const clang::Decl*> declared = {};
  };

  void visit(const clang::Stmt* node, const std::size_t* owner) {
    if (node == nullptr) return;
    if (const auto* use = clang::dyn_cast<clang::DeclRefExpr>(node); use != nullptr && owner != nullptr) {
      const clang::Decl* name = use->getDecl()->getCanonicalDecl();
      if (!name->isImplicit() && file_.sources.isInMainFile(name->getLocation())) users_[name].push_back(*owner);
    }
    if (const auto* declarations = clang::dyn_cast<clang::DeclStmt>(node);
        declarations != nullptr && owner != nullptr) {
      for (const clang::Decl* name : declarations->decls()) {
        statements_[*owner].declared.push_back(name);
        users_[name].push_back(*owner);
      }
    }
    for (const clang::Stmt* child : node->children()) {
      const std::size_t index = statements_.size();
      const auto part =
          clang::isa<clang::CompoundStmt>(node) ? file_.with_semicolon(child->getSourceRange()) : std::nullopt;
      if (part) statements_.push_back({clang::isa<clang::ReturnStmt>(child) ? std::nullopt : part});
      visit(child, part ? &index : owner);
    }
  }

  std::set<std::size_t> slice_from(const clang::Decl* start) const {
    std::set<std::size_t> slice;
    for (std::vector<const clang::Decl*> names = {start}; !names.empty();) {
      const auto known = users_.find(names.back());
      names.pop_back();
      if (known == users_.end()) continue;
      for (const std::size_t index : known->second) {
        if (slice.insert(index).second) llvm::append_range(names, statements_[index].declared);
      }
    }
    return slice;
  }

  const MainFile file_;
  std::vector<Statement> statements_;
  llvm::MapVector<const clang::Decl*, std::vector<std::size_t>> users_;  // a variable's declaration is among them
};

}  // namespace

void add_slices(const clang::ASTContext& context, std::vector<Edit>& edits) { Slicer(context).add_to(edits); }

}  // namespace refcl::compiler::outline
