// The limits on a program that must hold while Clang reads it. docs/reference/compiler.md lists them.
//
// Clang recurses over whatever nests, with no check, and takes quadratic time over many kinds of chain. Each limit is
// far beyond any real program. Past one, the work is abandoned (see deep_stack.hpp).
#pragma once

#include <memory>

namespace clang {
class ASTConsumer;
class ASTContext;
class Preprocessor;
class Token;
}  // namespace clang

namespace refcl::compiler {

class TokenLimits {
 public:
  // Also for the tokens of directives and of macro arguments.
  virtual void on_any_token(const clang::Token& token) = 0;
  virtual void on_parsed_token(const clang::Token& token, unsigned scope_depth) = 0;

 protected:
  ~TokenLimits() = default;
};

// The preprocessor owns the result.
TokenLimits& install_token_limits(clang::Preprocessor& preprocessor, const clang::ASTContext& context);

// It must see each declaration before the code generator does.
std::unique_ptr<clang::ASTConsumer> make_declaration_limits();

}  // namespace refcl::compiler
