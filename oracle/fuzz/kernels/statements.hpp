// Blocks, and statements on values: variables, private arrays, structures, pointers and stores.
#pragma once

#include "oracle/fuzz/kernels/draft.hpp"

namespace refcl::fuzz {

// Each function has the variable `h`. Values and the path taken are mixed into it, so that few are without effect.
Variable hash_variable();
// Mixes a scalar, or one component of a vector, into it.
std::string mix(Scope& scope, const std::string& text, const Type& type);
// Lets the scope's variables show in the results, from that one on.
std::string observe(Scope& scope, std::size_t first);

// A few statements, which may add variables to the scope.
std::string sequence(Scope& scope);
// The same in braces.
std::string block(Scope scope);

// Adds a variable to the scope.
std::string define(Scope& scope, const Type& type, Level level, const std::string& value);
std::string combine(Scope& scope, const Type& type, const std::string& left, const std::string& right);
// Those that are private, and that any work-item may change.
std::vector<Variable> own_variables(const Scope& scope);

// The kinds of statement.
std::string declaration(Scope& scope);
std::string assignment(Scope& scope);
std::string store(Scope& scope);
std::string image_write(Scope& scope);
std::string array(Scope& scope);
std::string other_view(Scope& scope);
std::string structure(Scope& scope);
std::string pointer(Scope& scope);
std::string second_result(Scope& scope);
std::string rounded_store(Scope& scope);

}  // namespace refcl::fuzz
