// The driver's own messages.
#pragma once

#include <string_view>

namespace refcl {

// Writes "refcl: TEXT" to standard error as one line, which no other thread's message splits.
void print_message(std::string_view text) noexcept;

}  // namespace refcl
