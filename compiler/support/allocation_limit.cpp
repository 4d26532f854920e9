// Refuses to let Clang or LLVM take a huge block of memory at once.
//
// A few bytes of source, such as `{[1000000000] = 1}`, can ask for gigabytes before any rule of refcl's has seen them.
// The system would grant those, and then end the application when they are touched. The linker's --wrap sends here
// each call of llvm::allocate_buffer, which feeds the syntax tree and all hash tables.
#include <cstddef>

#include "compiler/support/deep_stack.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" void* __real__ZN4llvm15allocate_bufferEmm(std::size_t size, std::size_t alignment);

extern "C" void* __wrap__ZN4llvm15allocate_bufferEmm(std::size_t size, std::size_t alignment) {
  constexpr std::size_t kLargestBlock = std::size_t{512} << 20;
  if (size > kLargestBlock) refcl::compiler::abandon_work("the program needs too much memory to compile");
  return __real__ZN4llvm15allocate_bufferEmm(size, alignment);
}
// NOLINTEND(bugprone-reserved-identifier)
