// Branches, loops, jumps and calls. Every loop has a counter that ends it within a few rounds.
#pragma once

#include "oracle/fuzz/kernels/draft.hpp"

namespace refcl::fuzz {

// Declares those that a function's body names: the linear global id in three types (i, u and z), the local id (l), the
// group's size (ls) and its number (g).
std::string id_variables(Scope& scope, const std::string& body);

// The kinds of statement.
std::string branch(Scope& scope);
std::string switch_statement(Scope& scope);
std::string counted_loop(Scope& scope);
std::string walking_loop(Scope& scope);
std::string jump(Scope& scope);
std::string forward_goto(Scope& scope);
std::string irreducible_loop(Scope& scope);
std::string call(Scope& scope);

}  // namespace refcl::fuzz
