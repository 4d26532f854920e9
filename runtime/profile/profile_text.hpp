// Profiles as text: JSON with comments. A key that is left out has its value in the base, by default cpu.json.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/profile/profile.hpp"

namespace refcl {

std::vector<std::string_view> built_in_profile_names();
bool is_built_in_profile(std::string_view name);

// A built-in profile's name, or the path of a file. Throws std::runtime_error with the file, the line and the cause.
Profile load_profile(const std::string& name);
Profile parse_profile(const std::string& text, const std::string& path);

// Each of `comments` becomes a line at the top.
std::string to_text(const Profile& profile, const std::vector<std::string>& comments);

// "RGBA UNORM_INT8", or empty for a format that the core specification does not have.
std::string name_of(const cl_image_format& format);

}  // namespace refcl
