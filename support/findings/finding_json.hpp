// A finding as programs read it: version 1 of the format in docs/guides/checking.md.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "support/findings/finding.hpp"

namespace refcl::check {

nlohmann::ordered_json to_json(const Finding& finding);

// With its line end. Spaces make it as long for any count, so that a count can be brought up to date in a file.
std::string to_json_line(const Finding& finding);

// Nothing if the line is no whole finding.
std::optional<Finding> from_json_line(std::string_view line);

}  // namespace refcl::check
