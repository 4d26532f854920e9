// How Clang spells OpenCL C in IR for spir64.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>

namespace refcl::compiler::spir {

enum AddressSpace : unsigned { kPrivate, kGlobal, kConstant, kLocal, kGeneric };

// The values of memory_order and memory_scope in opencl-c-base.h.
enum MemoryOrder : unsigned { kRelaxed = 0, kAcquire = 2, kRelease = 3, kSequential = 5 };
enum MemoryScope : unsigned { kWorkGroup = 1, kDevice = 2, kAllDevices = 3 };

inline bool may_be_private(const llvm::Type& pointer) {
  return pointer.getPointerAddressSpace() == kPrivate || pointer.getPointerAddressSpace() == kGeneric;
}

// 1 for a scalar.
inline unsigned component_count(const llvm::Type& type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type);
  return vector != nullptr ? vector->getNumElements() : 1;
}

// A kernel is a stub. It, and any other caller, calls a function named with this prefix.
inline constexpr llvm::StringLiteral kKernelBodyPrefix = "__clang_ocl_kern_imp_";

// The attribute of a function that was compiled or linked with -cl-finite-math-only.
inline constexpr llvm::StringLiteral kFiniteMath = "refcl-finite-math";

// The attribute of a function in which no product may be fused with a sum.
inline constexpr llvm::StringLiteral kNoContraction = "refcl-no-contraction";

// The metadata of a call of intel_sub_group_shuffle_up or _down by which SYCL shifts values over a sub-group. It has
// the number of the argument that only stands in for what lies beyond the group's end.
inline constexpr llvm::StringLiteral kShift = "refcl.shift";

// The metadata of a sum, a difference or a product of signed vectors.
inline constexpr llvm::StringLiteral kSigned = "refcl.signed";

inline bool is_kernel(const llvm::Function& function) {
  return function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL && !function.isDeclaration();
}

// Metadata of a kernel that requires a number of sub-groups in each work-group.
inline constexpr const char* kSubGroupCount = "refcl.sub_group_count";

// An attribute of a variable that the host may read and write. Its value is the name that the host knows it by.
inline constexpr const char* kHostName = "refcl-host-name";

// Whether it is a program-scope or static variable in the global address space, and not one that Clang made.
inline bool is_program_variable(const llvm::GlobalVariable& variable) {
  return variable.getAddressSpace() == kGlobal && !variable.isDeclaration() && !variable.hasPrivateLinkage() &&
         !variable.hasAppendingLinkage();
}

}  // namespace refcl::compiler::spir
