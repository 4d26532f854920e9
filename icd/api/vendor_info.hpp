// Answers the device queries of the vendors' extensions.
#pragma once

#include "icd/api/reply.hpp"
#include "runtime/core/context/platform.hpp"
#include "runtime/profile/vendor_queries.hpp"

namespace refcl::api {

// Throws CL_INVALID_VALUE if the profile lacks the extension, or an answer that it should store.
void answer_vendor_query(const Reply& reply, const Device& device, const VendorQuery& row);

}  // namespace refcl::api
