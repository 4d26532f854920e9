// The names of kernels that were written in C++, as a person would know them.
#pragma once

#include <string>
#include <string_view>

#include "support/findings/finding.hpp"

namespace refcl::check {

// The text with each mangled name in it replaced. SYCL names a kernel after a type, and that type is given. A very long
// name loses its deepest template arguments.
std::string with_demangled_names(std::string_view text);

// Before suppressions see it, since they are written from what a report shows.
void demangle_names(Finding& finding);

}  // namespace refcl::check
