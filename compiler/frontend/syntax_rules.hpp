// What refcl changes in Clang's syntax tree, where the IR would come too late.
#pragma once

#include <memory>

namespace clang {
class ASTConsumer;
}

namespace refcl::compiler {

// It must see each declaration before the code generator does.
std::unique_ptr<clang::ASTConsumer> make_syntax_rules();

}  // namespace refcl::compiler
