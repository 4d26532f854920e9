// Lays variables out one after another in a part of scratch storage.
#pragma once

#include <llvm/Support/Alignment.h>

#include <algorithm>
#include <cstdint>
#include <stdexcept>

namespace refcl::compiler {

class VariableArea {
 public:
  // Returns the variable's offset.
  std::uint64_t add(std::uint64_t size, llvm::Align alignment) {
    const std::uint64_t offset = llvm::alignTo(size_, alignment);
    if (size > kLargest || offset + size > kLargest) throw std::runtime_error("its variables take over a terabyte");
    size_ = offset + size;
    alignment_ = std::max(alignment_, alignment);
    return offset;
  }

  std::uint64_t size() const { return size_; }
  llvm::Align alignment() const { return alignment_; }

 private:
  // Small enough for the size of a whole work-group's copies not to overflow.
  static constexpr std::uint64_t kLargest = std::uint64_t{1} << 40;

  std::uint64_t size_ = 0;
  llvm::Align alignment_;
};

}  // namespace refcl::compiler
