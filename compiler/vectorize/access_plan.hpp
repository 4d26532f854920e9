// The best way to make one load or store for a whole row. The cost model and the code both follow it.
#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler/vectorize/divergence.hpp"

namespace refcl::compiler::vectorize {

struct AccessPlan {
  enum class Form {
    scalar,      // one access serves the row
    broadcast,   // likewise, if the address's guard holds
    contiguous,  // forwards or backwards
    strided,     // shuffles, and an access of all from the first lane to the last; a store masks the gaps
    quads,       // 16 bytes for each lane, then a transposition
    gathered,    // or scattered, by the processor
    separate,    // one access for each lane, in a straight line
    looped,      // one for each active lane
  };

  AccessPlan(const llvm::Instruction& access, const Divergence& divergence, const Simd& simd);

  // The form for the case that the address's guard fails, or that a lane is inactive and the first form has no mask.
  AccessPlan fallback(const Simd& simd) const;

  // The plan if nothing is known of the address. It is emitted as well where a guard may fail in every tile.
  AccessPlan for_any_address(const Simd& simd) const;

  bool takes_mask(const Simd& simd) const;
  bool can_gather(const Simd& simd) const;

  Form form = Form::looped;
  bool is_store;
  // A mask is seldom needed, and would be costly: on some processors a masked access makes no prefetcher run ahead.
  bool avoids_mask = false;
  // Later work-items are likely to want the memory that follows.
  bool is_prefetched = false;
  // Where the access has a likely address and an unlikely one, as a bounds check gives it, the plan is for the first.
  const llvm::SelectInst* redirection;
  llvm::Value* pointer;
  Shape address;
  std::uint64_t size;  // the bytes of one work-item's value
  // The value goes as this many integers or leaves, one after another.
  llvm::Type* word = nullptr;
  unsigned words = 0;
  unsigned word_size = 0;

 private:
  Form choose_form(const Simd& simd, bool avoids_slow_gathers) const;
};

}  // namespace refcl::compiler::vectorize
