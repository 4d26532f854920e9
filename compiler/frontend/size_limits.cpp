// Measures expressions, types and declarations as they grow.
#include "compiler/frontend/size_limits.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclGroup.h>
#include <clang/Lex/Preprocessor.h>

#include "compiler/support/deep_stack.hpp"

namespace refcl::compiler {
namespace {

namespace tok = clang::tok;

constexpr std::size_t kMaxTokens = 30'000'000;
constexpr std::size_t kBytesPerToken = 8;
constexpr std::size_t kMaxInclusions = 100'000;
constexpr std::size_t kMaxExpressionLength = 400'000;
constexpr std::size_t kLengthOfCondition = 40;  // of `&&`, `||` and `?`, at each of which Clang folds an operand again
constexpr unsigned kMaxScopeDepth = 20'000;
constexpr unsigned kMaxTypeDepth = 1000;
constexpr unsigned kMaxDeclarationsOfName = 2000;
constexpr std::size_t kMaxStructureDepth = 4000;
constexpr std::size_t kMaxOwnMembers = 10'000;
constexpr std::size_t kMaxMembers = 10'000'000;

void abandon(std::string_view reason, clang::SourceLocation place, const clang::SourceManager& sources) {
  abandon_work(std::string(reason) + " at " + sources.getExpansionLoc(place).printToString(sources));
}

// The parser reads `a + b + c` in a loop, but makes a tree as deep as the expression is long. Of the elements of an
// initializer, or the statements inside an expression, only the longest adds to that depth.
class ExpressionLength {
 public:
  // Returns the length so far.
  std::size_t add(tok::TokenKind token) {
    const bool in_list = !brackets_.empty() && brackets_.back().is_list;
    const bool opens_list = token == tok::l_brace && (in_list || previous_ == tok::equal);
    previous_ = token;
    if (token == tok::l_paren || token == tok::l_square || opens_list ||
        (token == tok::l_brace && !brackets_.empty())) {
      brackets_.push_back({.is_list = opens_list, .start = length_});
    } else if (brackets_.empty()) {
      if (token == tok::semi) length_ = 0;
    } else if (token == tok::r_paren || token == tok::r_square || token == tok::r_brace) {
      length_ = std::max(length_, brackets_.pop_back_val().longest);
    } else if (token == tok::semi || (token == tok::comma && in_list)) {
      Bracket& bracket = brackets_.back();
      bracket.longest = std::max(bracket.longest, std::exchange(length_, bracket.start));
    }
    return length_ += token == tok::ampamp || token == tok::pipepipe || token == tok::question ? kLengthOfCondition : 1;
  }

 private:
  struct Bracket {
    bool is_list;
    std::size_t start;
    std::size_t longest = 0;
  };

  llvm::SmallVector<Bracket> brackets_;  // those inside the expression that are open
  std::size_t length_ = 0;
  tok::TokenKind previous_ = tok::unknown;
};

// Counts the dimensions in `a[1][2]` or `(*a[1])[2]`. Clang makes all of a declarator's types between two tokens, and
// for an array that is too slow to wait for.
class Dimensions {
 public:
  // Returns the number so far.
  unsigned add(tok::TokenKind token) {
    if (token == tok::l_square) open_.push_back(count_ + 1);
    if (token != tok::r_paren) count_ = token == tok::r_square && !open_.empty() ? open_.pop_back_val() : 0;
    return count_;
  }

 private:
  llvm::SmallVector<unsigned> open_;  // the number of each bracket in its run
  unsigned count_ = 0;
};

// Clang walks through all the typedefs, pointers and arrays in a type whenever it asks anything about it.
class TypeDepths {
 public:
  explicit TypeDepths(const clang::ASTContext& context) : types_(context.getTypes()) {}

  // Of the types that Clang has made since the last call. It makes each after the one inside it.
  unsigned deepest_new() {
    unsigned deepest = 0;
    for (const clang::Type* type : llvm::drop_begin(types_, depths_.size())) {
      const unsigned depth = 1 + depths_.lookup(inside(*type));
      depths_[type] = depth;
      deepest = std::max(deepest, depth);
    }
    return deepest;
  }

 private:
  static const clang::Type* inside(const clang::Type& type) {
    const clang::Type* meaning = type.getLocallyUnqualifiedSingleStepDesugaredType().getTypePtrOrNull();
    if (meaning != &type) return meaning;
    if (const auto* array = llvm::dyn_cast<clang::ArrayType>(&type)) return array->getElementType().getTypePtr();
    return type.getPointeeType().getTypePtrOrNull();
  }

  const llvm::SmallVectorImpl<clang::Type*>& types_;
  llvm::DenseMap<const clang::Type*, unsigned> depths_;
};

class TokenWatch final : public TokenLimits, public clang::PPCallbacks {
 public:
  explicit TokenWatch(const clang::ASTContext& context) : sources_(context.getSourceManager()), types_(context) {}

  // Macros that expand to nothing take time too.
  void MacroExpands(const clang::Token& name, const clang::MacroDefinition&, clang::SourceRange,
                    const clang::MacroArgs*) override {
    on_any_token(name);
  }

  // A file that includes itself twice doubles the work at each level.
  void FileChanged(clang::SourceLocation place, FileChangeReason reason, clang::SrcMgr::CharacteristicKind,
                   clang::FileID) override {
    if (reason == EnterFile && ++inclusions_ > kMaxInclusions)
      abandon("the program includes too many files", place, sources_);
  }

  // A long token counts as several, since ## and # can double its length again and again.
  void on_any_token(const clang::Token& token) override {
    tokens_ += 1 + (token.isAnnotation() ? 0 : token.getLength() / kBytesPerToken);
    if (tokens_ > kMaxTokens) refuse("the program, with its macros expanded, is too much text", token);
    if (deep_stack_used() > max_parser_stack_) refuse("the program nests too deeply", token);
  }

  void on_parsed_token(const clang::Token& token, unsigned scope_depth) override {
    if (expression_.add(token.getKind()) > max_expression_length_) refuse("the expression is too long", token);
    if (scope_depth > kMaxScopeDepth) refuse("statements, or the branches of an 'else if', nest too deeply", token);
    if (dimensions_.add(token.getKind()) > kMaxTypeDepth || types_.deepest_new() > kMaxTypeDepth)
      refuse("the type has too many levels of typedefs, pointers and arrays", token);
  }

 private:
  void refuse(std::string_view reason, const clang::Token& token) const {
    abandon(reason, token.getLocation(), sources_);
  }

  const clang::SourceManager& sources_;
  // These leave the later phases, whose frames are larger than the parser's, room on the stack.
  const std::size_t max_parser_stack_ = deep_stack_size() / 8;
  const std::size_t max_expression_length_ = kMaxExpressionLength * deep_stack_size() / kFullStackSize;
  std::size_t tokens_ = 0;
  std::size_t inclusions_ = 0;
  ExpressionLength expression_;
  Dimensions dimensions_;
  TypeDepths types_;
};

class DeclarationWatch final : public clang::ASTConsumer {
  // Clang and LLVM walk all that a structure holds, again and again, and each line of source can double that.
  void HandleTagDeclDefinition(clang::TagDecl* tag) override {
    const auto* record = llvm::dyn_cast<clang::RecordDecl>(tag);
    if (record == nullptr) return;
    Extent extent;
    std::size_t own_members = 0;
    for (const clang::FieldDecl* field : record->fields()) {
      const Extent inner = extents_.lookup(field->getType()->getBaseElementTypeUnsafe()->getAsRecordDecl());
      extent = {std::max(extent.depth, inner.depth + 1), extent.members + inner.members + 1};
      ++own_members;
    }
    extents_[record] = extent;
    if (extent.depth > kMaxStructureDepth) refuse("structures nest too deeply", *record);
    if (own_members > kMaxOwnMembers || extent.members > kMaxMembers)
      refuse("the structure has too many members", *record);
  }

  // Clang compares each declaration with all earlier ones of its name.
  bool HandleTopLevelDecl(clang::DeclGroupRef declarations) override {
    for (const clang::Decl* declaration : declarations) {
      const auto* named = llvm::dyn_cast<clang::NamedDecl>(declaration);
      const clang::IdentifierInfo* name = named != nullptr ? named->getIdentifier() : nullptr;
      if (name != nullptr && ++declarations_[name] > kMaxDeclarationsOfName)
        refuse("the name is declared too many times", *named);
    }
    return true;
  }

  static void refuse(std::string_view reason, const clang::Decl& declaration) {
    abandon(reason, declaration.getLocation(), declaration.getASTContext().getSourceManager());
  }

  struct Extent {
    std::size_t depth = 0;
    std::size_t members = 0;
  };

  llvm::DenseMap<const clang::RecordDecl*, Extent> extents_;
  llvm::DenseMap<const clang::IdentifierInfo*, unsigned> declarations_;
};

}  // namespace

TokenLimits& install_token_limits(clang::Preprocessor& preprocessor, const clang::ASTContext& context) {
  auto watch = std::make_unique<TokenWatch>(context);
  TokenLimits& limits = *watch;
  preprocessor.addPPCallbacks(std::move(watch));
  return limits;
}

std::unique_ptr<clang::ASTConsumer> make_declaration_limits() { return std::make_unique<DeclarationWatch>(); }

}  // namespace refcl::compiler
