// LLVM's own passes, in short lists: most kernels are small and run for less time than they take to compile.
#pragma once

#include <llvm/IR/PassManager.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace llvm {
class TargetMachine;
}  // namespace llvm

namespace refcl::compiler::passes {

class Optimizer {
 public:
  // `apart_buffers` are the offsets of arguments that point into no memory that another of them does.
  explicit Optimizer(llvm::TargetMachine& machine, bool is_thorough = false,
                     std::vector<std::uint64_t> apart_buffers = {});
  ~Optimizer();

  // Puts variables in registers and removes what is plainly redundant.
  void tidy(llvm::Function& function);

  // Puts each loop's test at its end, and what does not change before its start. No loop is unrolled yet.
  void shape_loops(llvm::Function& function);

  // Removes the tests that a loop's counter always passes, so that they do not keep the loop from being unrolled.
  void drop_implied_tests(llvm::Function& function);

  // The work on one work-item's code. Barriers are still calls here, which nothing is moved across.
  void optimize(llvm::Function& function);

  // The same without the work on loops, for code that runs briefly.
  void optimize_lightly(llvm::Function& function);

  // Turns operations on vector types into operations on their components. Accesses stay whole.
  void scalarize(llvm::Function& function);

  // Takes what all work-items have in common out of a region function's loop.
  void optimize_item_loop(llvm::Function& function);

  // LLVM's vectorizers and unrolling, for scalar code that will run for long. None reorders floating-point operations.
  void optimize_loops(llvm::Function& function);

  // For passes of refcl's own, which must clear them afterwards.
  llvm::FunctionAnalysisManager& analyses();

 private:
  class Runner;
  std::unique_ptr<Runner> runner_;
  const bool is_thorough_;
};

}  // namespace refcl::compiler::passes
