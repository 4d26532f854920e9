// The observer behind REFCL_CHECK.
#pragma once

#include "runtime/core/context/observer.hpp"
#include "support/settings/settings.hpp"

namespace refcl::check {

// The checker lasts as long as the process, and reports leaks as that ends.
Observer& start_checker(const Settings& settings);

}  // namespace refcl::check
