// Lets a debugger stop at a finding, while the code that has caused it is still on the stack.
#pragma once

namespace refcl::check {

// Whether a debugger may be watching, or an error is to halt. A kernel's finding is then reported at once, and not when
// its launch ends.
bool reports_at_once();

}  // namespace refcl::check

// Does nothing. It is called once for each finding that is shown, and packaging/refcl-gdb.py sets a breakpoint on it.
extern "C" [[gnu::visibility("default")]] void refcl_on_finding();
