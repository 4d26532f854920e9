// What OpenCL and the launch tell of pointers, beyond what LLVM finds by itself: local memory is apart from global
// memory, and so are buffers from each other if the launch has shown that.
#pragma once

#include <llvm/Analysis/AliasAnalysis.h>

#include <cstdint>
#include <optional>

namespace refcl::compiler::passes {

// Which of the buffers the pointer is surely into. They are given by their offsets in `arguments`, which is the
// function's pointer to abi::Launch::arguments.
std::optional<std::uint64_t> buffer_of(const llvm::Value* pointer, const llvm::Value* arguments,
                                       llvm::ArrayRef<std::uint64_t> buffers);

class KernelAliases : public llvm::AnalysisInfoMixin<KernelAliases> {
 public:
  class Result : public llvm::AAResultBase {
   public:
    Result(const llvm::Function& function, llvm::ArrayRef<std::uint64_t> apart_buffers);

    llvm::AliasResult alias(const llvm::MemoryLocation& one, const llvm::MemoryLocation& other, llvm::AAQueryInfo&,
                            const llvm::Instruction*) const;

    static bool invalidate(llvm::Function&, const llvm::PreservedAnalyses&,
                           llvm::FunctionAnalysisManager::Invalidator&) {
      return false;
    }

   private:
    const llvm::Value* arguments_;  // null in a function that does not get them
    llvm::ArrayRef<std::uint64_t> apart_buffers_;
  };

  // Buffers are given by their offsets in abi::Launch::arguments. The array must outlive the analysis.
  explicit KernelAliases(llvm::ArrayRef<std::uint64_t> apart_buffers) : apart_buffers_(apart_buffers) {}

  Result run(llvm::Function& function, llvm::FunctionAnalysisManager&) const { return {function, apart_buffers_}; }

  static inline llvm::AnalysisKey Key;  // NOLINT(readability-identifier-naming): the pass manager's name for it

 private:
  llvm::ArrayRef<std::uint64_t> apart_buffers_;
};

}  // namespace refcl::compiler::passes
