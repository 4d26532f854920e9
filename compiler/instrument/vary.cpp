#include "compiler/instrument/vary.hpp"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <cmath>

#include "compiler/abi/variation.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/mangling.hpp"

namespace refcl::compiler::instrument {
namespace {

using abi::variation::Operation;
using builtins::Accuracy;
using builtins::Builtin;
using builtins::Domain;
using builtins::Kind;
using llvm::Value;

// The library is not linked in yet, so a function with a body is the program's.
const Builtin* row_of(const llvm::Function* function) {
  return function != nullptr && function->isDeclaration() ? builtins::find(function->getName()) : nullptr;
}

bool is_atomic(const Builtin& builtin) {
  return llvm::is_contained({Kind::atomic_init, Kind::atomic, Kind::legacy_atomic, Kind::fence}, builtin.kind);
}

bool uses_sub_groups(const llvm::Module& module) {
  return llvm::any_of(module, [](const llvm::Function& function) {
    const Builtin* builtin = row_of(&function);
    return builtin != nullptr && builtin->scope == builtins::Scope::sub_group;
  });
}

// The loads that may read what is stored at the address of a private variable.
void add_loads(Value& address, llvm::SmallVectorImpl<Value*>& loads) {
  for (llvm::User* user : address.users()) {
    if (llvm::isa<llvm::LoadInst>(user)) loads.push_back(user);
    if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(user)) add_loads(*user, loads);
  }
}

// Compilers contract across statements and calls, so this follows a value through variables, and gives up at a call.
bool may_be_added(llvm::Instruction& product) {
  llvm::SmallPtrSet<Value*, 16> seen;
  llvm::SmallVector<Value*> pending = {&product};
  while (!pending.empty()) {
    Value* value = pending.pop_back_val();
    if (!seen.insert(value).second) continue;
    for (llvm::User* user : value->users()) {
      auto& next = llvm::cast<llvm::Instruction>(*user);
      if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&next)) {
        Value* target = llvm::getUnderlyingObject(store->getPointerOperand());
        if (!llvm::isa<llvm::AllocaInst>(target) && store->getPointerAddressSpace() == 0) return true;
        if (llvm::isa<llvm::AllocaInst>(target) && seen.insert(target).second) add_loads(*target, pending);
      } else if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&next)) {
        const Builtin* builtin = row_of(call->getCalledFunction());
        if (builtin == nullptr || builtin->kind == Kind::print) return true;
      } else if (next.getOpcode() == llvm::Instruction::FAdd || next.getOpcode() == llvm::Instruction::FSub ||
                 llvm::isa<llvm::ReturnInst>(next)) {
        return true;
      } else if (llvm::isa<llvm::UnaryOperator, llvm::PHINode, llvm::SelectInst, llvm::InsertElementInst,
                           llvm::ExtractElementInst, llvm::ShuffleVectorInst>(next)) {
        pending.push_back(&next);
      }
    }
  }
  return false;
}

// Marks the bytes of a value that are not padding. A union's type shows only one of its members, so all of it counts.
void mark_data(llvm::Type* type, const llvm::DataLayout& types, std::uint64_t offset, llvm::BitVector& data) {
  auto* structure = llvm::dyn_cast<llvm::StructType>(type);
  if (structure != nullptr && !(structure->hasName() && structure->getName().starts_with("union"))) {
    for (const auto [index, member] : llvm::enumerate(structure->elements()))
      mark_data(member, types, offset + types.getStructLayout(structure)->getElementOffset(index), data);
  } else if (type->isArrayTy()) {
    for (std::uint64_t index = 0; index < type->getArrayNumElements(); ++index)
      mark_data(type->getArrayElementType(), types,
                offset + index * types.getTypeAllocSize(type->getArrayElementType()), data);
  } else {
    data.set(offset, offset + types.getTypeStoreSize(type));
  }
}

// Of what an unoptimized address points to, if it shows that.
llvm::Type* pointee_type(Value* address) {
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(address)) return variable->getAllocatedType();
  const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(address);
  return step != nullptr ? step->getResultElementType() : nullptr;
}

// Clang stores a 3-vector as four lanes, of which the last is undefined.
bool is_widened_triple(Value* value) {
  const auto* type = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  if (type == nullptr || type->getNumElements() != 4) return false;
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(value)) {
    const auto lanes = llvm::cast<llvm::FixedVectorType>(shuffle->getOperand(0)->getType())->getNumElements();
    return lanes == 3 && llvm::isa<llvm::UndefValue>(shuffle->getOperand(1)) && shuffle->getMaskValue(3) == 3;
  }
  const auto* known = llvm::dyn_cast<llvm::Constant>(value);
  return known != nullptr && llvm::isa_and_present<llvm::UndefValue>(known->getAggregateElement(3));
}

class Varier {
 public:
  Varier(llvm::Module& module, bool is_relaxed)
      : module_(module), builder_(module.getContext()), relaxed_(is_relaxed) {}

  void visit(llvm::Instruction& instruction) {
    llvm::SmallVector<llvm::Use*> uses(llvm::make_pointer_range(instruction.uses()));
    builder_.SetInsertPoint(instruction.getNextNode());
    builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) return vary_fourth_lane(*store);
    if (auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(&instruction)) return vary_padding(*copy);
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (Value* varied = call != nullptr ? vary_call(*call) : vary_operator(instruction)) {
      for (llvm::Use* use : uses) use->set(varied);
    }
  }

  void finish(llvm::Function& kernel) {
    builder_.SetInsertPoint(kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    builder_.SetCurrentDebugLocation({});
    call("refcl_vary_begin", builder_.getVoidTy(), {builder_.getInt32(operations_)});
  }

 private:
  Value* call(llvm::StringRef name, llvm::Type* result, llvm::ArrayRef<Value*> arguments) {
    const auto types = llvm::map_to_vector(arguments, [](Value* argument) { return argument->getType(); });
    return builder_.CreateCall(module_.getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)),
                               arguments);
  }

  Value* real(double value) { return llvm::ConstantFP::get(builder_.getDoubleTy(), value); }

  static unsigned lanes_of(const Value* value) { return spir::component_count(*value->getType()); }

  Value* lane_of(Value* value, unsigned lane) {
    return value->getType()->isVectorTy() ? builder_.CreateExtractElement(value, lane) : value;
  }

  Value* wide(Value* value, unsigned lane) {
    return value != nullptr ? builder_.CreateFPExt(lane_of(value, lane), builder_.getDoubleTy()) : real(0);
  }

  Value* map_lanes(Operation operation, Value* value, llvm::function_ref<Value*(Value* site, unsigned lane)> map) {
    operations_ |= bit(operation);
    Value* site = builder_.getInt32(++sites_);
    if (!value->getType()->isVectorTy()) return map(site, 0);
    Value* result = value;
    for (unsigned lane = 0; lane < lanes_of(value); ++lane)
      result = builder_.CreateInsertElement(result, map(site, lane), lane);
    return result;
  }

  Value* hook(Operation operation, Value* result, Value* a = nullptr, Value* b = nullptr, Value* c = nullptr) {
    llvm::Type* type = result->getType()->getScalarType();
    return map_lanes(operation, result, [&](Value* site, unsigned lane) {
      Value* varied = call(
          "refcl_vary_real", builder_.getDoubleTy(),
          {builder_.getInt32(static_cast<std::uint32_t>(operation)), builder_.getInt32(type->getScalarSizeInBits()),
           site, wide(result, lane), wide(a, lane), wide(b, lane), wide(c, lane)});
      return builder_.CreateFPTrunc(varied, type);
    });
  }

  Value* unspecified_if(Value* condition, Value* result) {
    return map_lanes(Operation::unspecified, result, [&](Value* site, unsigned lane) {
      Value* varied = call("refcl_vary_integer", builder_.getInt64Ty(),
                           {site, builder_.CreateZExt(lane_of(result, lane), builder_.getInt64Ty()),
                            builder_.CreateZExt(lane_of(condition, lane), builder_.getInt32Ty())});
      return builder_.CreateTrunc(varied, result->getType()->getScalarType());
    });
  }

  void store_unspecified(Value* address, std::uint64_t offset, unsigned size) {
    builder_.CreateAlignedStore(unspecified_if(builder_.getTrue(), builder_.getIntN(8 * size, 0)),
                                builder_.CreatePtrAdd(address, builder_.getInt64(offset)), llvm::Align(1));
  }

  void vary_fourth_lane(llvm::StoreInst& store) {
    llvm::Type* type = store.getValueOperand()->getType();
    const unsigned size = type->getScalarSizeInBits() / 8;
    const bool is_triple = lanes_of(store.getValueOperand()) == 3 || is_widened_triple(store.getValueOperand());
    if (is_triple && size != 0 && store.getPointerAddressSpace() != 0)
      store_unspecified(store.getPointerOperand(), 3 * size, size);
  }

  void vary_padding(llvm::MemCpyInst& copy) {
    constexpr std::uint64_t kLargest = 1024;
    const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy.getLength());
    if (length == nullptr || length->getZExtValue() > kLargest || copy.getDestAddressSpace() == 0) return;
    for (llvm::Type* type : {pointee_type(copy.getRawDest()), pointee_type(copy.getRawSource())}) {
      if (type == nullptr || !type->isStructTy() ||
          module_.getDataLayout().getTypeAllocSize(type) != length->getZExtValue())
        continue;
      llvm::BitVector data(length->getZExtValue());
      mark_data(type, module_.getDataLayout(), 0, data);
      for (const unsigned offset : data.flip().set_bits()) store_unspecified(copy.getRawDest(), offset, 1);
      return;
    }
  }

  Value* magnitude(Value* value) { return builder_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value); }
  Value* larger(Value* a, Value* b) { return builder_.CreateSelect(builder_.CreateFCmpOGT(a, b), a, b); }

  Value* largest_lane(Value* value) {
    Value* largest = real(0);
    for (unsigned lane = 0; lane < lanes_of(value); ++lane) largest = larger(largest, magnitude(wide(value, lane)));
    return largest;
  }

  Value* vary_conversion(llvm::CallInst& conversion, bool is_signed) {
    Value* source = conversion.getArgOperand(0);
    llvm::Type* type = source->getType()->getWithNewType(builder_.getDoubleTy());
    const double end =
        std::ldexp(1.0, static_cast<int>(conversion.getType()->getScalarSizeInBits()) - (is_signed ? 1 : 0));
    source = builder_.CreateFPExt(source, type);
    return unspecified_if(
        builder_.CreateOr(builder_.CreateFCmpUGE(source, llvm::ConstantFP::get(type, end)),
                          builder_.CreateFCmpOLE(source, llvm::ConstantFP::get(type, is_signed ? -end - 1 : -1))),
        &conversion);
  }

  Value* vary_24_bit_product(llvm::CallInst& product, bool is_signed) {
    const auto is_wider = [&](Value* factor) {
      Value* shifted = builder_.CreateShl(factor, 8);
      return builder_.CreateICmpNE(factor,
                                   is_signed ? builder_.CreateAShr(shifted, 8) : builder_.CreateLShr(shifted, 8));
    };
    return unspecified_if(builder_.CreateOr(is_wider(product.getArgOperand(0)), is_wider(product.getArgOperand(1))),
                          &product);
  }

  Value* vary_bit_field(llvm::CallInst& call) {
    Value* offset = builder_.CreateZExt(call.getArgOperand(call.arg_size() - 2), builder_.getInt64Ty());
    Value* length = builder_.CreateZExt(call.getArgOperand(call.arg_size() - 1), builder_.getInt64Ty());
    Value* end = builder_.CreateAdd(offset, length);
    return unspecified_if(builder_.CreateICmpUGT(end, builder_.getInt64(call.getType()->getScalarSizeInBits())), &call);
  }

  Value* vary_operator(llvm::Instruction& operation) {
    if (!llvm::isa<llvm::BinaryOperator>(operation)) return nullptr;
    Value* a = operation.getOperand(0);
    Value* b = operation.getOperand(1);
    const unsigned bits = operation.getType()->getScalarSizeInBits();
    switch (operation.getOpcode()) {
      case llvm::Instruction::FAdd:
      case llvm::Instruction::FSub:
        if (relaxed_) return hook(Operation::reordered, &operation, larger(magnitude(a), magnitude(b)));
        if (bits != 16) return nullptr;
        return hook(Operation::sum, &operation, a,
                    operation.getOpcode() == llvm::Instruction::FSub ? builder_.CreateFNeg(b) : b);
      case llvm::Instruction::FMul:
        if (relaxed_) return hook(Operation::reordered, &operation);
        return bits == 16 || may_be_added(operation) ? hook(Operation::product, &operation, a, b) : nullptr;
      case llvm::Instruction::FDiv:
        return bits != 64 || relaxed_ ? hook(Operation::division, &operation, real(bits == 16 ? 1 : 3)) : nullptr;
      default:
        if (!operation.isIntDivRem() || llvm::isa<llvm::ConstantInt>(b)) return nullptr;
        return unspecified_if(builder_.CreateIsNull(b), &operation);
    }
  }

  Value* vary_multiply_add(llvm::CallInst& call) {
    Value* addend = call.getArgOperand(2);
    Value* varied = hook(Operation::multiply_add, &call, call.getArgOperand(0), call.getArgOperand(1), addend);
    if (!relaxed_ && call.getType()->getScalarSizeInBits() != 16) return varied;
    return hook(Operation::reordered, varied, addend);
  }

  void vary_argument(llvm::CallInst& call, unsigned index, Operation operation, Value* a = nullptr) {
    const llvm::IRBuilderBase::InsertPointGuard guard(builder_);
    builder_.SetInsertPoint(&call);
    if (call.getArgOperand(index)->getType()->isFPOrFPVectorTy())
      call.setArgOperand(index, hook(operation, call.getArgOperand(index), a));
  }

  Value* vary_pixel_read(llvm::CallInst& read) {
    Value* sampler = nullptr;
    if (read.arg_size() == 3 && read.getArgOperand(1)->getType()->isTargetExtTy()) {
      const llvm::IRBuilderBase::InsertPointGuard guard(builder_);
      builder_.SetInsertPoint(&read);
      Value* bits = call("__refcl_sampler_bits", builder_.getInt32Ty(), {read.getArgOperand(1)});
      sampler = builder_.CreateUIToFP(bits, builder_.getDoubleTy());
      vary_argument(read, 2, Operation::coordinate, sampler);
    }
    return read.getType()->isFPOrFPVectorTy() ? hook(Operation::pixel_read, &read, sampler) : nullptr;
  }

  // Work-items run one after the other, so none would ever come between two atomics of another. A sub-group barrier
  // gives the others a turn and waits for nobody (jit/group_scheduler.cpp), but would upset the kernel's own.
  void yield_to_other_items(llvm::CallingConv::ID convention) {
    if (has_sub_groups_) return;
    llvm::cast<llvm::CallInst>(
        call(mangled_symbol("sub_group_barrier", "j"), builder_.getVoidTy(), {builder_.getInt32(0)}))
        ->setCallingConv(convention);
  }

  Value* vary_call(llvm::CallInst& call) {
    if (call.getIntrinsicID() == llvm::Intrinsic::fmuladd) return vary_multiply_add(call);
    if (call.getIntrinsicID() == llvm::Intrinsic::fptosi_sat) return vary_conversion(call, true);
    if (call.getIntrinsicID() == llvm::Intrinsic::fptoui_sat) return vary_conversion(call, false);
    const Builtin* builtin = row_of(call.getCalledFunction());
    if (builtin == nullptr || call.arg_empty()) return nullptr;
    if (is_atomic(*builtin)) {
      operations_ |= bit(Operation::atomic);
      if (!call.use_empty()) yield_to_other_items(call.getCallingConv());
    }
    if (builtin->kind == Kind::read_image) return vary_pixel_read(call);
    if (builtin->kind == Kind::write_image) vary_argument(call, call.arg_size() - 1, Operation::pixel_write);
    if (builtin->domain == Domain::factors_24_bit)
      return vary_24_bit_product(call, !has_unsigned_first_parameter(call.getCalledFunction()->getName()));
    if (builtin->domain == Domain::field_in_type) return vary_bit_field(call);

    // The rest of a row is about the overloads for floating-point arguments.
    if (!call.getArgOperand(0)->getType()->isFPOrFPVectorTy()) return nullptr;
    if (builtin->domain == Domain::fits_signed) return vary_conversion(call, true);
    if (builtin->domain == Domain::fits_unsigned) return vary_conversion(call, false);
    if (builtin->domain == Domain::quotient_7_bit) vary_quotient(call);
    return vary_function(call, *builtin);
  }

  void vary_quotient(llvm::CallInst& call) {
    Value* x = call.getArgOperand(0);
    Value* place = call.getArgOperand(call.arg_size() - 1);
    Value* is_large = builder_.CreateFCmpUGE(magnitude(builder_.CreateFDiv(x, call.getArgOperand(1))),
                                             llvm::ConstantFP::get(x->getType(), 127));
    Value* quotient = builder_.CreateLoad(x->getType()->getWithNewType(builder_.getInt32Ty()), place);
    builder_.CreateStore(unspecified_if(is_large, quotient), place);
  }

  Value* vary_function(llvm::CallInst& call, const Builtin& builtin) {
    using Error = Accuracy::Error;
    const double ulps = builtin.accuracy.ulps;
    const unsigned bits = call.getType()->getScalarSizeInBits();
    Value* x = call.getArgOperand(0);
    switch (builtin.accuracy.error) {
      case Error::none: break;
      case Error::ulps:
        if (!relaxed_ || bits != 32) return vary_within(call, builtin, bits == 16 ? std::min(ulps, 4.0) : ulps);
        [[fallthrough]];
      case Error::reduced: return vary_within(call, builtin, builtins::kReducedUlps, /*is_reduced=*/true);
      case Error::fixed: return vary_within(call, builtin, ulps);
      case Error::division: return bits == 64 && !relaxed_ ? nullptr : hook(Operation::division, &call, real(ulps));
      case Error::multiply_add: return vary_multiply_add(call);
      case Error::dot_product: return vary_within(call, builtin, 2 * lanes_of(x) - 1);
      case Error::sum: vary_argument(call, 0, Operation::reordered); return vary_within(call, builtin, ulps);
      case Error::zero_sign:
        if (builtin.domain == Domain::no_nan) return hook(Operation::extremum, &call, x, call.getArgOperand(1));
        return hook(Operation::extremum, &call);
    }
    return nullptr;
  }

  // Varies the result, and a second result of the same type.
  Value* vary_within(llvm::CallInst& call, const Builtin& builtin, double ulps, bool is_reduced = false) {
    Value* scale = scale_of_error(call, builtin.accuracy.scale, is_reduced);
    const auto varied = [&](Value* result) {
      return hook(Operation::function, result, real(ulps), scale, real(builtin.accuracy.absolute));
    };
    if (builtin.second_result == builtins::SecondResult::like_result) {
      Value* place = call.getArgOperand(call.arg_size() - 1);
      builder_.CreateStore(varied(builder_.CreateLoad(call.getType(), place)), place);
    }
    return varied(&call);
  }

  // Null if the error is relative to the result alone.
  Value* scale_of_error(llvm::CallInst& call, Accuracy::Scale scale, bool is_reduced) {
    using Scale = Accuracy::Scale;
    Value* x = call.getArgOperand(0);
    switch (scale) {
      case Scale::none: break;
      case Scale::one: return real(1);
      case Scale::larger_argument: return larger(magnitude(x), magnitude(call.getArgOperand(1)));
      case Scale::largest_product: return builder_.CreateFMul(largest_lane(x), largest_lane(call.getArgOperand(1)));
      case Scale::near_zeros_of_sin:
        return is_reduced ? larger(magnitude(x), llvm::ConstantFP::get(x->getType(), 1)) : nullptr;
      case Scale::near_zero_of_log: return is_reduced ? real(0x1p-11) : nullptr;
    }
    return nullptr;
  }

  llvm::Module& module_;
  llvm::IRBuilder<> builder_;
  const bool relaxed_;
  const bool has_sub_groups_ = uses_sub_groups(module_);
  std::uint32_t sites_ = 0;
  std::uint32_t operations_ = 0;
};

}  // namespace

void vary(llvm::Function& kernel, Variation variation) {
  if (variation == Variation::none) return;
  std::vector<llvm::Instruction*> instructions;
  for (llvm::Function& function : *kernel.getParent()) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (llvm::isa<llvm::BinaryOperator, llvm::CallInst, llvm::StoreInst>(instruction))
        instructions.push_back(&instruction);
    }
  }
  // In the order of the code, so that a product's users are still as the program has them.
  Varier varier(*kernel.getParent(), variation == Variation::relaxed);
  for (llvm::Instruction* instruction : instructions) varier.visit(*instruction);
  varier.finish(kernel);
}

}  // namespace refcl::compiler::instrument
