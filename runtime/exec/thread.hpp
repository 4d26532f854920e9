// Threads of the driver's own, and what it needs to know of the application's.
#pragma once

#include <cstddef>
#include <functional>

namespace refcl {

// Starts a thread that nobody joins, so that exit never waits for it. It takes none of the application's signals.
// Throws if the system refuses.
void start_thread(const char* name, std::function<void()> body);
using StartThread = decltype(start_thread);

// Moves the calling thread to another of its CPUs, if it has one for each of `threads`. Its affinity stays as it was.
void change_cpu(std::size_t threads) noexcept;

// The bytes left on the calling thread's stack. None on a stack whose bounds are unknown, such as a coroutine's.
std::size_t stack_left() noexcept;

bool is_on_this_threads_stack(const void* address) noexcept;

}  // namespace refcl
