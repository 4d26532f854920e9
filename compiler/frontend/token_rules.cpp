// Watches the preprocessor's tokens.
#include "compiler/frontend/token_rules.hpp"

#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

#include "compiler/support/deep_stack.hpp"

namespace refcl::compiler {
namespace {

namespace tok = clang::tok;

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
    return ++length_;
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

// Clang recurses over whatever nests, with no check, and a macro can double its size with each line. Each limit is far
// beyond any real program, and leaves the later phases, whose frames are larger than the parser's, room on the stack.
class SizeLimits final : public clang::PPCallbacks {
 public:
  explicit SizeLimits(const clang::SourceManager& sources) : sources_(sources) {}

  // Macros that expand to nothing take time too.
  void MacroExpands(const clang::Token& name, const clang::MacroDefinition&, clang::SourceRange,
                    const clang::MacroArgs*) override {
    on_any_token(name);
  }

  // A file that includes itself twice doubles the work at each level.
  void FileChanged(clang::SourceLocation place, FileChangeReason reason, clang::SrcMgr::CharacteristicKind,
                   clang::FileID) override {
    if (reason == EnterFile && ++inclusions_ > kMaxInclusions) abandon(place, "the program includes too many files");
  }

  // A long token counts as several, since ## and # can double its length again and again.
  void on_any_token(const clang::Token& token) {
    tokens_ += 1 + (token.isAnnotation() ? 0 : token.getLength() / kBytesPerToken);
    if (tokens_ > kMaxTokens) abandon(token.getLocation(), "the program's macros expand to too much text");
    if (deep_stack_used() > max_parser_stack_) abandon(token.getLocation(), "the program nests too deeply");
  }

  void on_parsed_token(const clang::Token& token) {
    if (expression_.add(token.getKind()) > max_expression_length_)
      abandon(token.getLocation(), "the expression is too long");
  }

 private:
  static constexpr std::size_t kMaxTokens = 30'000'000;
  static constexpr std::size_t kBytesPerToken = 8;
  static constexpr std::size_t kMaxInclusions = 100'000;

  void abandon(clang::SourceLocation place, std::string_view reason) const {
    abandon_work(std::string(reason) + " at " + sources_.getExpansionLoc(place).printToString(sources_));
  }

  const clang::SourceManager& sources_;
  const std::size_t max_parser_stack_ = deep_stack_size() / 8;
  const std::size_t max_expression_length_ = 400'000 * deep_stack_size() / kFullStackSize;
  std::size_t tokens_ = 0;
  std::size_t inclusions_ = 0;
  ExpressionLength expression_;
};

// OpenCL C 2.0 has no way to leave out pipes or device-side enqueue, so Clang takes them or fails obscurely.
class AbsentFeatures {
 public:
  explicit AbsentFeatures(clang::Preprocessor& preprocessor) : diagnostics_(preprocessor.getDiagnostics()) {
    if (preprocessor.getLangOpts().OpenCLVersion != 200) return;
    const auto add = [&](const char* feature, std::initializer_list<const char*> words) {
      for (const char* word : words) features_[preprocessor.getIdentifierInfo(word)] = feature;
    };
    add("pipes", {"pipe", "reserve_id_t"});
    add("device-side enqueue", {"queue_t", "clk_event_t", "ndrange_t", "ndrange_1D", "ndrange_2D", "ndrange_3D",
                                "enqueue_kernel", "enqueue_marker", "get_default_queue", "create_user_event",
                                "get_kernel_work_group_size", "get_kernel_preferred_work_group_size_multiple"});
  }

  void on_word(const clang::Token& token) {
    const char* feature = features_.lookup(token.getIdentifierInfo());
    if (feature == nullptr) return;
    const unsigned id = diagnostics_.getCustomDiagID(clang::DiagnosticsEngine::Fatal, "refcl does not support %0");
    diagnostics_.Report(token.getLocation(), id) << feature;
  }

 private:
  clang::DiagnosticsEngine& diagnostics_;
  llvm::DenseMap<const clang::IdentifierInfo*, const char*> features_;
};

// Clang declares a built-in's overloads afresh each time that it finds the name to mean nothing else. That is slow,
// and a program's own `max(struct a, struct b)` would hide every other `max`. So they are declared for good, as by a
// header, once the program calls the name or gives it to a function.
class BuiltinDeclarations {
 public:
  explicit BuiltinDeclarations(clang::Sema& sema) : sema_(sema) {}

  void on_word(clang::IdentifierInfo& name) {
    if (name.getFETokenInfo() == nullptr) return;
    if (const auto* own = llvm::dyn_cast<clang::FunctionDecl>(*sema_.IdResolver.begin(&name))) declare(name, own);
  }

  void on_word_before_parenthesis(clang::IdentifierInfo& name) {
    if (name.getFETokenInfo() == nullptr && sema_.getCurFunctionDecl() != nullptr) declare(name, nullptr);
  }

 private:
  void declare(clang::IdentifierInfo& name, const clang::FunctionDecl* own) {
    if (name.getBuiltinID() != 0 || !declared_.insert(&name).second) return;
    clang::LookupResult builtins(sema_, &name, {}, clang::Sema::LookupOrdinaryName);
    builtins.suppressDiagnostics();
    sema_.LookupBuiltin(builtins);
    for (clang::NamedDecl* builtin : builtins)
      if (own == nullptr || !same_parameters(*own, *builtin->getAsFunction()))
        sema_.PushOnScopeChains(builtin, sema_.TUScope, /*AddToContext=*/false);
  }

  static bool same_parameters(const clang::FunctionDecl& a, const clang::FunctionDecl& b) {
    return llvm::equal(a.parameters(), b.parameters(), [](const clang::ParmVarDecl* x, const clang::ParmVarDecl* y) {
      return clang::ASTContext::hasSameUnqualifiedType(x->getType(), y->getType());
    });
  }

  clang::Sema& sema_;
  llvm::DenseSet<const clang::IdentifierInfo*> declared_;
};

class TokenRules {
 public:
  TokenRules(clang::Sema& sema, SizeLimits& limits)
      : preprocessor_(sema.getPreprocessor()),
        limits_(limits),
        absent_features_(sema.getPreprocessor()),
        builtins_(sema) {}

  void operator()(const clang::Token& token) {
    limits_.on_any_token(token);
    // The count leaves out the tokens of directives and of macro arguments.
    if (std::exchange(parsed_, preprocessor_.getTokenCount()) == preprocessor_.getTokenCount()) return;
    limits_.on_parsed_token(token);
    if (token.is(tok::l_paren) && previous_word_ != nullptr) builtins_.on_word_before_parenthesis(*previous_word_);
    previous_word_ = token.isAnnotation() ? nullptr : token.getIdentifierInfo();
    if (previous_word_ == nullptr) return;
    absent_features_.on_word(token);
    builtins_.on_word(*previous_word_);
  }

 private:
  const clang::Preprocessor& preprocessor_;
  unsigned parsed_ = 0;
  SizeLimits& limits_;
  AbsentFeatures absent_features_;
  BuiltinDeclarations builtins_;
  clang::IdentifierInfo* previous_word_ = nullptr;
};

}  // namespace

void install_token_rules(clang::Sema& sema) {
  clang::Preprocessor& preprocessor = sema.getPreprocessor();
  auto limits = std::make_unique<SizeLimits>(sema.getSourceManager());
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher(TokenRules(sema, *limits));
  preprocessor.addPPCallbacks(std::move(limits));
}

}  // namespace refcl::compiler
