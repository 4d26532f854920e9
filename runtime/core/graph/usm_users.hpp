// The commands that a blocking free of unified shared memory waits for.
#pragma once

#include "runtime/core/graph/command_event.hpp"

namespace refcl {

// Before the command enters its queue.
void note_use_of_usm(CommandEvent& event);

// Waits for each command enqueued so far that names the allocation, or that has indirect access to its kind.
void wait_for_users(Context& context, const Storage& usm);

}  // namespace refcl
