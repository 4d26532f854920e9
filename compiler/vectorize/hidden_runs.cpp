// An address may count up from lane to lane although no rule can tell: its index comes from a table of neighbours, from
// a real number, or from before a barrier. Testing for that costs a tenth of a gather.
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/vectorize/access_plan.hpp"
#include "compiler/vectorize/wide_code.hpp"

namespace refcl::compiler::vectorize {
namespace {

// Hashes, bisections, bytes of data and the rows of a matrix seldom give runs.
bool may_count_up(const llvm::Value* value, const Divergence& divergence, unsigned depth = 0) {
  constexpr unsigned kDeepest = 5;
  if (!divergence.shape(value).is_varying()) return true;
  if (value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() < 32) return false;
  const auto* step = llvm::dyn_cast<llvm::Instruction>(value);
  if (step == nullptr || depth == kDeepest ||
      llvm::isa<llvm::LoadInst, llvm::PHINode, llvm::FPToSIInst, llvm::FPToUIInst>(step))
    return true;
  const auto moves = [&](const llvm::Value* operand) { return divergence.shape(operand).stride != 0; };
  switch (step->getOpcode()) {
    case llvm::Instruction::Xor:
    case llvm::Instruction::And:
    case llvm::Instruction::LShr:
    case llvm::Instruction::AShr: return false;
    case llvm::Instruction::Mul:
    case llvm::Instruction::UDiv:
    case llvm::Instruction::SDiv:
    case llvm::Instruction::URem:
    case llvm::Instruction::SRem:
      if (llvm::any_of(step->operand_values(), moves)) return false;
      break;
    default: break;
  }
  const auto may_too = [&](const llvm::Value* operand) { return may_count_up(operand, divergence, depth + 1); };
  return llvm::isa<llvm::SelectInst>(step) ? may_too(step->getOperand(1)) || may_too(step->getOperand(2))
                                           : llvm::all_of(step->operand_values(), may_too);
}

// The one varying value that an address is made from, and by how much it differs between neighbours in a run.
struct Index {
  llvm::Value* value;
  std::uint64_t step;
  const llvm::CastInst* extension = nullptr;
};

// An index is narrower than an address, and often all that the gather needs.
Index index_of(const AccessPlan& plan, const Divergence& divergence) {
  llvm::Value* pointer = plan.pointer;
  while (auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer)) {
    const auto is_same = [&](const llvm::Value* value) { return divergence.shape(value).is_same_in_row(); };
    if (llvm::all_of(address->indices(), is_same)) {
      pointer = address->getPointerOperand();
      continue;
    }
    auto* extension = llvm::dyn_cast<llvm::CastInst>(address->getOperand(1));
    if (address->getNumIndices() == 1 && is_same(address->getPointerOperand()) &&
        llvm::isa_and_nonnull<llvm::SExtInst, llvm::ZExtInst>(extension) && extension->getDestTy()->isIntegerTy(64) &&
        extension->getSrcTy()->isIntegerTy(32) &&
        address->getDataLayout().getTypeAllocSize(address->getSourceElementType()) == plan.size) {
      return {extension->getOperand(0), 1, extension};
    }
    break;
  }
  return {plan.pointer, plan.size};
}

// The address as it is if the extension gives `number`. That of an inactive lane may lie anywhere.
llvm::Value* with_index(WideCode& code, llvm::Value* value, unsigned row, const llvm::CastInst& extension,
                        llvm::Value* number) {
  if (value == &extension) return number;
  if (code.shape(value).is_same_in_row()) return code.base(value, row);
  llvm::Instruction* copy = llvm::cast<llvm::Instruction>(value)->clone();
  copy->dropPoisonGeneratingFlags();
  for (llvm::Use& operand : copy->operands()) operand = with_index(code, operand, row, extension, number);
  return code.builder.Insert(copy);
}

}  // namespace

bool may_hide_run(const AccessPlan& plan, const Divergence& divergence, const Simd& simd) {
  using Form = AccessPlan::Form;
  return (plan.form == Form::gathered || plan.form == Form::separate) && plan.address.is_varying() && plan.words == 1 &&
         (simd.has_mask_registers || (simd.has_gathers && plan.word_size >= 4)) &&
         may_count_up(plan.pointer, divergence);
}

HiddenRun find_hidden_run(WideCode& code, const AccessPlan& plan, unsigned row) {
  Builder& builder = code.builder;
  const Index index = index_of(plan, code.divergence);
  llvm::Value* numbers = code.vector(index.value, row);
  if (index.extension == nullptr) numbers = builder.CreatePtrToInt(numbers, code.wide(builder.getInt64Ty()));
  numbers = builder.CreateFreeze(numbers);
  llvm::Value* first = builder.CreateExtractElement(numbers, std::uint64_t{0});
  llvm::Value* steps = builder.CreateMul(builder.CreateStepVector(numbers->getType()),
                                         llvm::ConstantInt::get(numbers->getType(), index.step));
  llvm::Value* strays = builder.CreateICmpNE(numbers, builder.CreateAdd(code.splat(first), steps));
  llvm::Value* holds = builder.CreateNot(code.any(code.both(code.lanes_for(plan.address, row), strays)));
  if (index.extension == nullptr) return {holds, builder.CreateIntToPtr(first, plan.pointer->getType())};

  const bool is_signed = llvm::isa<llvm::SExtInst>(index.extension);
  llvm::Value* last = builder.CreateAdd(first, builder.getInt32(code.tile.width - 1));
  holds = builder.CreateAnd(holds, is_signed ? builder.CreateICmpSLT(first, last) : builder.CreateICmpULT(first, last));
  return {holds, with_index(code, plan.pointer, row, *index.extension,
                            builder.CreateIntCast(first, builder.getInt64Ty(), is_signed))};
}

}  // namespace refcl::compiler::vectorize
