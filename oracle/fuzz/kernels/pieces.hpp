// Source text with marks around each piece that can give way to something simpler, and leave the kernel well-defined.
//
// Pieces nest. What stands instead of a statement is empty; what stands instead of an expression is a constant, and the
// same one for all expressions of a type. Without a declaration, the kernel may no longer build.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace refcl::fuzz {

std::string optional(std::string_view text, std::string_view instead = "");

// Without marks, and indented by its braces.
std::string plain(std::string_view marked);

// One pass from the end to the start, so that a variable's uses go before its declaration.
std::string shrink(std::string marked, const std::function<bool(const std::string&)>& still_fails);

// Without the innermost piece around each identifier that `is_unwanted`.
std::string without_words(std::string marked, const std::function<bool(std::string_view)>& is_unwanted);

}  // namespace refcl::fuzz
