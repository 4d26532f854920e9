// What refcl adds to Clang as it reads tokens.
#pragma once

namespace clang {
class Sema;
}

namespace refcl::compiler {

// From now on: refuses the words of features that refcl lacks, keeps built-ins visible beside a program's functions of
// the same name, and abandons a program that would exhaust the stack or never end.
void install_token_rules(clang::Sema& sema);

}  // namespace refcl::compiler
