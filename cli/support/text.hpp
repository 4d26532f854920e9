// Takes apart what other programs print.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace refcl::cli {

// The pieces between separators. A separator at the very end starts no further piece.
std::vector<std::string> split(std::string_view text, char separator);

std::string_view trim(std::string_view text);

bool contains_ignoring_case(std::string_view text, std::string_view part);

}  // namespace refcl::cli
