// Reads the small files that users write by hand.
#pragma once

#include <string>

namespace refcl {

// The text as UTF-8 with plain line ends and no byte-order mark, whichever way an editor saved it.
// Throws std::runtime_error with the path and the cause.
std::string read_text_file(const std::string& path);

}  // namespace refcl
