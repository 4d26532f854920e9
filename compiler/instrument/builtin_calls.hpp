// What a call means to the checks.
#pragma once

#include <llvm/IR/Instructions.h>

namespace refcl::compiler::instrument {

enum class CallKind {
  program,        // of one of the program's own functions
  computation,    // its result depends on its arguments, and it touches none of the program's memory
  second_result,  // a computation that stores another result through its last argument
  selection,      // moves bytes of the other arguments, as the last one says
  load,
  store,
  atomic,
  legacy_atomic,
  fence,
  barrier,
  broadcast,
  fold,  // a reduction, a scan or a vote
  async_copy,
  wait_for_copies,
  read_image,
  write_image,
};

void mark_program_function(llvm::Function& function);
bool is_program_function(const llvm::Function& function);

// The callee's name in OpenCL C.
llvm::StringRef name_of(const llvm::CallInst& call);
CallKind kind_of(const llvm::CallInst& call);

// Whether the work-items of a group or of a sub-group must all make the call.
bool waits(CallKind kind);

// The direct calls, as they are now.
llvm::SmallVector<llvm::CallInst*> calls_in(llvm::Function& function);

}  // namespace refcl::compiler::instrument
