// Reads the values that clinfo prints, in any of its forms of output.
#pragma once

#include <span>
#include <string>

#include "cli/profile/device_report.hpp"

namespace refcl::cli {

using Words = std::span<const std::string>;

// The first answer to a query counts, and one that says that the query failed is none. Throws std::runtime_error if the
// words are not of the query's form. `part` is as in Query.
void take_answer(DeviceReport& report, const Query& query, Words value, int part = -1);

// A further line of an answer, such as "Denormals Yes" or one more extension. Any other line is passed over.
void continue_answer(DeviceReport& report, const Query& query, Words line);

}  // namespace refcl::cli
