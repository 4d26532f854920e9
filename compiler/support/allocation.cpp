// Stands between LLVM and the heap, by the linker's --wrap.
#include <cstddef>
#include <new>

#include "compiler/support/deep_stack.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" void* __real__ZN4llvm15allocate_bufferEmm(std::size_t size, std::size_t alignment);
extern "C" void* __real__Znwm(std::size_t size);

// llvm::allocate_buffer, which feeds the syntax tree and all hash tables. A few bytes of source, such as
// `{[1000000000] = 1}`, can ask it for gigabytes before any rule of refcl's has seen them. The system would grant
// those, and then end the application when they are touched.
extern "C" void* __wrap__ZN4llvm15allocate_bufferEmm(std::size_t size, std::size_t alignment) {
  constexpr std::size_t kLargestBlock = std::size_t{512} << 20;
  if (size > kLargestBlock) refcl::compiler::abandon_work("the program needs too much memory to compile");
  return __real__ZN4llvm15allocate_bufferEmm(size, alignment);
}

// operator new. An exception would leave LLVM's objects half changed, and then destroy them.
extern "C" void* __wrap__Znwm(std::size_t size) {
  try {
    return __real__Znwm(size);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): a jump must not start inside a handler
  }
  refcl::compiler::abandon_work_for_lack_of_memory();
  throw std::bad_alloc();
}
// NOLINTEND(bugprone-reserved-identifier)
