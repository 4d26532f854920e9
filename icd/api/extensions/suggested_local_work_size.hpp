// The query under the name that OpenCL 3.1 gives it, which older headers lack.
#pragma once

#include "runtime/object/loaders.hpp"

namespace refcl::api {

SuggestLocalSize suggest_local_work_size;

}  // namespace refcl::api
