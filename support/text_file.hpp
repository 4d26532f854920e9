// Reads the small files that users write by hand.
#pragma once

#include <string>

namespace refcl {

// The text of a UTF-8 file, with plain line ends and no byte-order mark.
// Throws std::runtime_error with the path and the cause.
std::string read_text_file(const std::string& path, std::size_t most_bytes = std::size_t{4} << 20);

}  // namespace refcl
