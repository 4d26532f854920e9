// The filter of filters.cl in plain C++, to check the device's result against.
#pragma once

#include "examples/demo/picture.hpp"

namespace demo {

constexpr int kGlowRadius = 5;

Picture filter_on_host(const Picture& input);

}  // namespace demo
