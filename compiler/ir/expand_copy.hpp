// Turns a copy or a fill into one access for each element.
#pragma once

#include <llvm/IR/IntrinsicInst.h>

#include <cstdint>

namespace refcl::compiler {

// Longer copies would make too much code.
inline constexpr std::uint64_t kMostElementsCopied = 64;

// Erases the copy, whose length must be a constant multiple of the size. Its source and destination may overlap.
void expand_copy(llvm::MemIntrinsic& copy, unsigned element_size);

}  // namespace refcl::compiler
