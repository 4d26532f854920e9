// Looks for the one layout of work-groups and sub-groups that explains all of the driver's results. A trace does not
// hold the local size that a driver chose, nor how it cut a group into sub-groups.
#pragma once

#include "oracle/judge/investigation.hpp"

namespace refcl::oracle {

// Investigates the case in the layout that fits the driver best, whose check then replaces `outcome`. If no layout
// fits, and the kernel has an error in one that the driver may have chosen, `outcome` is that one's.
Investigation investigate_layouts(Reference& reference, const Case& subject, Outcome& outcome, const Inquiry& inquiry);

// "a local size of 64 by 2, and sub-groups of 8"
std::string describe(const Layout& layout, const trace::Launch& launch);

}  // namespace refcl::oracle
