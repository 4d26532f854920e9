// The libraries that lie beside the driver and are opened only when they are needed. The loader opens the driver in
// every OpenCL process, so the driver itself links neither oneTBB nor LLVM.
#pragma once

#include "compiler/compiler.hpp"
#include "runtime/exec/workers.hpp"
#include "support/processor.hpp"

namespace refcl {

Workers* start_arena_workers(unsigned threads);

// Spans every call into the compiler, the destruction of an Executable included.
class CompilerUse {
 public:
  CompilerUse() noexcept;
  ~CompilerUse();

  // Opens the compiler at the first call. Throws CL_COMPILER_NOT_AVAILABLE if it cannot be used.
  compiler::Compiler* operator->() const;

  // A child that was forked during a use has the compiler's locks, but not the threads that hold them.
  static void note_fork_in_child() noexcept;

 private:
  StandardFloatingPoint mode_;  // LLVM folds some constants with the host's arithmetic
};

}  // namespace refcl
