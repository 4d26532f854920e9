// Asks the dynamic loader to keep a module's thread-local variables, and the C++ library's, in the static block.
//
// It otherwise takes them from malloc, and GCC's LeakSanitizer up to version 14 misreads such a block that starts 16
// bytes into a page, and crashes at exit. This file alone is compiled to use TLS descriptors: for a module that has
// one, glibc uses the static block if there is room, and goes on without it if not. The function is never called.
#include <mutex>

[[gnu::used, gnu::retain]] static bool refer_to_thread_local_variables() {
  thread_local volatile bool own = false;
  return own || std::__once_callable != nullptr;
}
