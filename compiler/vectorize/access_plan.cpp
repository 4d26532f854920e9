// Chooses the form of an access from its type and from the shape of its address.
#include "compiler/vectorize/access_plan.hpp"

#include <llvm/IR/DataLayout.h>

#include "compiler/ir/spir.hpp"
#include "compiler/vectorize/instructions.hpp"

namespace refcl::compiler::vectorize {
namespace {

// In words. Beyond it, most of what a strided load fetched would be thrown away.
constexpr std::int64_t kLongestStride = 4;
constexpr unsigned kQuadSize = 16;
// In bytes. Beyond it, most of the lines between two lanes are not used.
constexpr std::int64_t kLongestPrefetchedStride = 128;

const llvm::SelectInst* redirection_of(const llvm::Instruction& access) {
  const auto* selection = llvm::dyn_cast<llvm::SelectInst>(llvm::getLoadStorePointerOperand(&access));
  return selection != nullptr && expected_condition(*selection).has_value() ? selection : nullptr;
}

}  // namespace

AccessPlan::AccessPlan(const llvm::Instruction& access, const Divergence& divergence, const Simd& simd)
    : is_store(llvm::isa<llvm::StoreInst>(access)),
      redirection(redirection_of(access)),
      pointer(redirection != nullptr ? redirection->getOperand(expected_condition(*redirection) == true ? 1 : 2)
                                     : access.getOperand(is_store ? 1 : 0)),
      address(divergence.shape(pointer)) {
  const llvm::DataLayout& types = access.getDataLayout();
  llvm::Type* type = llvm::getLoadStoreType(&access);
  size = types.getTypeStoreSize(type);
  const Shape own = divergence.shape(&access);
  if (!own.is_varying()) {
    form = Form::scalar;
    return;
  }

  const std::uint64_t leaf_bits =
      type->isIntegerTy(1) ? 8 : types.getTypeSizeInBits(type->getScalarType()).getFixedValue();
  if (type->isAggregateType() || !llvm::is_contained({8U, 16U, 32U, 64U}, leaf_bits)) return;
  const bool has_quads = leaf_bits <= 32 && (size % kQuadSize == 0 || (size == 12 && leaf_bits == 32));
  word_size = has_quads ? 4 : size <= 8 && llvm::isPowerOf2_64(size) ? size : leaf_bits / 8;
  words = size / word_size;
  const bool is_leaf = word_size * 8 == leaf_bits && !type->isIntegerTy(1);
  word = is_leaf ? type->getScalarType() : llvm::Type::getIntNTy(access.getContext(), word_size * 8);
  const Node& node = divergence.tree().node_of(*access.getParent());
  const bool has_all_lanes = divergence.usually_has_all_lanes(node);
  // AVX-512 sorts a dense array of quads faster from whole registers.
  const bool is_array = simd.has_mask_registers && !address.is_varying() && !address.is_risky && size <= kQuadSize &&
                        address.stride >= std::int64_t(size) && address.stride <= kQuadSize && address.stride % 4 == 0;
  const bool suits_quads = has_quads && !is_array && (is_store || address.is_varying() || address.stride != 0);
  form = suits_quads ? Form::quads : choose_form(simd, /*avoids_slow_gathers=*/has_all_lanes);
  const bool is_global = pointer->getType()->getPointerAddressSpace() == spir::kGlobal;
  avoids_mask = is_global && has_all_lanes && (form == Form::contiguous || form == Form::strided);
  is_prefetched = is_global && has_all_lanes && !is_store && node.parent == nullptr && !address.is_varying() &&
                  address.stride > 0 && address.stride <= kLongestPrefetchedStride;
}

AccessPlan::Form AccessPlan::choose_form(const Simd& simd, bool avoids_slow_gathers) const {
  if (!address.is_varying()) {
    const std::int64_t step = word_size;
    if (address.stride == 0) return is_store ? Form::looped : Form::broadcast;
    if (words == 1 && (address.stride == step || address.stride == -step)) return Form::contiguous;
    const bool is_dense = address.stride >= std::int64_t(size) && address.stride <= kLongestStride * step;
    if ((!is_store || simd.has_mask_registers) && is_dense && address.stride % step == 0) return Form::strided;
  }
  // AVX2's gathers are slower than a load for each lane, so they pay only where lanes are often inactive.
  if (avoids_slow_gathers && !simd.has_mask_registers) return Form::separate;
  return can_gather(simd) ? Form::gathered : Form::separate;
}

bool AccessPlan::can_gather(const Simd& simd) const {
  return word_size >= 4 && words <= 4 && (is_store ? simd.has_mask_registers : simd.has_gathers);
}

// Without mask registers, some processors take dozens of cycles for a masked store, whatever the mask.
bool AccessPlan::takes_mask(const Simd& simd) const {
  if (form == Form::contiguous) return simd.has_mask_registers || (!is_store && can_gather(simd));
  if (form == Form::strided) return simd.has_mask_registers;
  return form == Form::scalar || form == Form::gathered || form == Form::looped;
}

AccessPlan AccessPlan::for_any_address(const Simd& simd) const {
  AccessPlan plan = *this;
  plan.address = Shape::varying(address.by_row);
  // This path keeps AVX2's gathers: separate loads measured no faster here, and compiled up to twice as slowly.
  if (form != Form::quads && form != Form::looped) plan.form = plan.choose_form(simd, /*avoids_slow_gathers=*/false);
  return plan;
}

AccessPlan AccessPlan::fallback(const Simd& simd) const {
  if (form == Form::quads) return for_any_address(simd);
  AccessPlan plan = *this;
  if (form == Form::contiguous && !address.is_guarded() && word_size >= 4 && simd.has_gathers) return plan;
  plan.form = can_gather(simd) ? Form::gathered : Form::looped;
  return plan;
}

}  // namespace refcl::compiler::vectorize
