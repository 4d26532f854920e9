// Asks LLVM which vector instructions the target has.
#include "compiler/vectorize/tile.hpp"

#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>

namespace refcl::compiler::vectorize {

Simd::Simd(const llvm::TargetMachine& machine) {
  const llvm::MCSubtargetInfo& processor = *machine.getMCSubtargetInfo();
  has_mask_registers = processor.checkFeatures("+avx512f,+avx512bw,+avx512dq,+avx512vl");
  has_gathers = processor.checkFeatures("+avx2");
  register_bits = has_mask_registers ? 512 : has_gathers ? 256 : 128;
  registers = has_mask_registers ? 32 : 16;
  // Xeons and Zen 4 start two of 512 bits.
  units = !has_mask_registers ? 3 : processor.getCPU() == "znver5" ? 4 : 2;
}

}  // namespace refcl::compiler::vectorize
