// Puts the runtime together as the settings ask: threads, a schedule and observers.
#pragma once

#include "runtime/exec/engine.hpp"

namespace refcl {

// Each does its work once in a process, and again in a forked child.

// Also for a call that fails before the first context.
void start_observers();

// For a new context.
Engine& start_runtime();

}  // namespace refcl
