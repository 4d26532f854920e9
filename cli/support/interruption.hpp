// Ctrl-C, SIGTERM and SIGHUP: the command ends its children, finishes its files, and then ends by the same signal.
#pragma once

#include <chrono>
#include <exception>

namespace refcl::cli {

// How long a program may take to end after one of those signals, before it is killed.
inline constexpr std::chrono::seconds kTimeToEnd{3};

struct Interrupted : std::exception {};

// Comes before a child is started. From then on such a signal is only noted, unless it came to the command ignored,
// and a descendant whose parent ends becomes the command's child.
void prepare_for_children();

// For a child before it executes its program.
void restore_interruption_signals();

// For a thread that takes blocked signals itself. Returns whether this one is an interruption.
bool note_signal(int signal);

// The program has taken Ctrl-C as input.
void forget_interruption();

// The signal, or 0 if there has been none.
int interruption();

void throw_if_interrupted();

// Asks all descendants to end, kills those that are left at the deadline, and returns when they are gone.
void end_descendants(std::chrono::steady_clock::time_point deadline);

// Returns only where a process cannot signal itself, with the status that a shell would give.
int end_by_signal(int signal);

}  // namespace refcl::cli
