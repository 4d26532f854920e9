// Which values are the same in all the work-items that wait at a barrier.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>

#include "compiler/passes/regions/barriers.hpp"

namespace refcl::compiler::passes {

// A value is taken for uniform only if the whole kernel runs in lockstep: every work-item that has not returned
// provably passes the same barriers in the same order. So the answer holds for incorrect kernels too.
class Uniformity {
 public:
  Uniformity(llvm::Function& item, const Barriers& barriers);

  bool is_uniform_at_barriers(const llvm::Instruction& value) const {
    return in_lockstep_ && !varying_.contains(&value);
  }

  // Whether, beyond that, no work-item returns while another goes on to a barrier.
  bool is_convergent() const { return in_lockstep_ && !may_return_early_; }

 private:
  llvm::SmallPtrSet<const llvm::Value*, 32> varying_;
  bool in_lockstep_ = true;
  bool may_return_early_ = false;
};

}  // namespace refcl::compiler::passes
