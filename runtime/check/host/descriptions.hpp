// How findings on the host name commands and objects.
#pragma once

#include <string>
#include <string_view>

#include "runtime/check/host/happens_before.hpp"
#include "runtime/core/commands/command_names.hpp"
#include "runtime/core/memory/memory.hpp"
#include "support/findings/finding.hpp"

namespace refcl::check {

// "a buffer of 4096 bytes". With no memory object, it is SVM.
std::string describe(const Memory* memory, const Storage& storage);

// "TEXT; enqueued at", with the stack.
Note enqueued_at(std::string_view text, const Step& step);

}  // namespace refcl::check
