// The judge's part in `refcl reduce`: whether a launch is well defined, and how its source can be changed.
#pragma once

#include "oracle/reduce/survey.hpp"
#include "oracle/trace/reader.hpp"

namespace refcl::oracle {

// The step is a launch of a program with one source.
Survey survey(const trace::Reader& reader, const trace::Step& step);

}  // namespace refcl::oracle
