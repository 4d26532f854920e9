// Follows each argument of a kernel to all its uses. Memory that no work-item writes needs no search for races.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/instrument/builtin_calls.hpp"
#include "compiler/instrument/steps.hpp"

namespace refcl::compiler::instrument {
namespace {

using Pointers = llvm::SetVector<const llvm::Value*>;

bool call_only_reads(const llvm::CallInst& call, unsigned index, Pointers& pointers) {
  if (llvm::isa<llvm::MemTransferInst>(call)) return index == 1;
  if (calls_program_function(call)) {
    pointers.insert(call.getCalledFunction()->getArg(index));
    return true;
  }
  switch (builtin_of(call).kind) {
    case Kind::async_copy: return index == 1;
    case Kind::load:
    case Kind::block_read:
    case Kind::prefetch:
    case Kind::image_query:
    case Kind::read_image: return true;
    default: return false;
  }
}

// Adds the pointers that are derived from the used one.
bool only_reads(const llvm::Use& use, Pointers& pointers) {
  const llvm::User* user = use.getUser();
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(user)) {
    return call_only_reads(*call, use.getOperandNo(), pointers);
  }
  if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst, llvm::PHINode, llvm::SelectInst>(user)) {
    pointers.insert(user);
    return true;
  }
  return llvm::isa<llvm::LoadInst, llvm::ICmpInst>(user);
}

bool may_be_written(const llvm::Argument& argument) {
  Pointers pointers;
  pointers.insert(&argument);
  for (std::size_t index = 0; index < pointers.size(); ++index) {
    for (const llvm::Use& use : pointers[index]->uses()) {
      if (!only_reads(use, pointers)) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<bool> written_arguments(const llvm::Function& kernel) {
  std::vector<bool> written;
  for (const llvm::Argument& argument : kernel.args()) {
    written.push_back(argument.getType()->isPointerTy() && may_be_written(argument));
  }
  return written;
}

}  // namespace refcl::compiler::instrument
