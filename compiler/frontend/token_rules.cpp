// Watches the preprocessor's tokens.
#include "compiler/frontend/token_rules.hpp"

#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

#include "compiler/frontend/size_limits.hpp"

namespace refcl::compiler {
namespace {

namespace tok = clang::tok;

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
  explicit TokenRules(clang::Sema& sema)
      : sema_(sema),
        limits_(install_token_limits(sema.getPreprocessor(), sema.getASTContext())),
        absent_features_(sema.getPreprocessor()),
        builtins_(sema) {}

  void operator()(const clang::Token& token) {
    limits_.on_any_token(token);
    // The count leaves out the tokens of directives and of macro arguments.
    const unsigned parsed = sema_.getPreprocessor().getTokenCount();
    if (std::exchange(parsed_, parsed) == parsed) return;
    const clang::Scope* scope = sema_.getCurScope();
    limits_.on_parsed_token(token, scope != nullptr ? scope->getDepth() : 0);
    if (token.is(tok::l_paren) && previous_word_ != nullptr) builtins_.on_word_before_parenthesis(*previous_word_);
    previous_word_ = token.isAnnotation() ? nullptr : token.getIdentifierInfo();
    if (previous_word_ == nullptr) return;
    absent_features_.on_word(token);
    builtins_.on_word(*previous_word_);
  }

 private:
  const clang::Sema& sema_;
  unsigned parsed_ = 0;
  TokenLimits& limits_;
  AbsentFeatures absent_features_;
  BuiltinDeclarations builtins_;
  clang::IdentifierInfo* previous_word_ = nullptr;
};

}  // namespace

void install_token_rules(clang::Sema& sema) {
  clang::Preprocessor& preprocessor = sema.getPreprocessor();
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher(TokenRules(sema));
}

}  // namespace refcl::compiler
