// Passes each floating-point result that the specification does not fix through a hook of abi/variation.hpp.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/instrument/vary_hooks.hpp"
#include "compiler/ir/mangling.hpp"
#include "compiler/ir/spir.hpp"

namespace refcl::compiler::instrument {
namespace {

using abi::variation::Family;
using abi::variation::OpenBits;
using abi::variation::Operation;
using builtins::Accuracy;
using builtins::Builtin;
using builtins::Domain;
using builtins::Kind;
using llvm::Value;

// The loads that may read what is stored at the address of a private variable.
void add_loads(Value& address, llvm::SmallVectorImpl<Value*>& loads) {
  for (llvm::User* user : address.users()) {
    if (llvm::isa<llvm::LoadInst>(user)) loads.push_back(user);
    if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(user)) add_loads(*user, loads);
  }
}

// Compilers contract across statements and calls, so this follows a value through variables, and gives up at a call.
bool may_be_added(llvm::Instruction& product) {
  if (product.getFunction()->hasFnAttribute(spir::kNoContraction)) return false;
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

class Varier {
 public:
  Varier(VariationHooks& hooks, bool is_relaxed) : hooks_(hooks), builder_(hooks.builder), relaxed_(is_relaxed) {}

  void visit(llvm::Instruction& instruction) {
    llvm::SmallVector<llvm::Use*> uses(llvm::make_pointer_range(instruction.uses()));
    hooks_.place_after(instruction);
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (Value* varied = call != nullptr ? vary_call(*call) : vary_operator(instruction)) {
      for (llvm::Use* use : uses) use->set(varied);
    }
  }

 private:
  Value* real(double value) { return llvm::ConstantFP::get(builder_.getDoubleTy(), value); }

  static unsigned lanes_of(const Value* value) { return spir::component_count(*value->getType()); }

  // An integer is the exponent of `pown` or `rootn`.
  Value* wide(Value* value, unsigned lane) {
    if (value == nullptr) return real(0);
    if (value->getType()->isVectorTy()) value = builder_.CreateExtractElement(value, lane);
    return value->getType()->isIntegerTy() ? builder_.CreateSIToFP(value, builder_.getDoubleTy())
                                           : builder_.CreateFPExt(value, builder_.getDoubleTy());
  }

  Value* hook(Operation operation, Value* result, Value* a = nullptr, Value* b = nullptr, Value* c = nullptr) {
    hooks_.operations |= bit(operation);
    llvm::Type* type = result->getType()->getScalarType();
    Value* site = builder_.getInt32(++sites_);
    Value* varied = result;
    for (unsigned lane = 0; lane < lanes_of(result); ++lane) {
      Value* value = hooks_.call_apart(
          abi::variation::kRealHook, builder_.getDoubleTy(),
          {builder_.getInt32(static_cast<std::uint32_t>(operation)), builder_.getInt32(type->getScalarSizeInBits()),
           site, wide(result, lane), wide(a, lane), wide(b, lane), wide(c, lane)});
      value = builder_.CreateFPTrunc(value, type);
      varied = result->getType()->isVectorTy() ? builder_.CreateInsertElement(varied, value, lane) : value;
    }
    return varied;
  }

  Value* is_choice(OpenBits choice) {
    hooks_.operations |= bit(Operation::open_bits);
    return builder_.CreateICmpEQ(hooks_.call("refcl_vary_open_bits", builder_.getInt32Ty()),
                                 builder_.getInt32(static_cast<std::uint32_t>(choice)));
  }

  // Processors give an invalid operation a NaN with either sign, or with all other bits set.
  void vary_nan(llvm::Instruction& user, unsigned index) {
    Value* value = user.getOperand(index);
    if (!value->getType()->isFPOrFPVectorTy()) return;
    const llvm::IRBuilderBase::InsertPointGuard guard(builder_);
    builder_.SetInsertPoint(&user);
    const llvm::fltSemantics& format = value->getType()->getScalarType()->getFltSemantics();
    const llvm::APFloat all_set(format, llvm::APInt::getSignedMaxValue(value->getType()->getScalarSizeInBits()));
    Value* other = builder_.CreateSelect(is_choice(OpenBits::other_sign), builder_.CreateFNeg(value), value);
    other =
        builder_.CreateSelect(is_choice(OpenBits::all_set), llvm::ConstantFP::get(value->getType(), all_set), other);
    user.setOperand(index, builder_.CreateSelect(builder_.CreateFCmpUNO(value, value), other, value));
  }

  // refcl keeps the seven bits of the quotient that it must, and other drivers keep all.
  void vary_quotient(llvm::CallInst& call) {
    const auto in_double = [&](Value* value) {
      return builder_.CreateFPExt(value, call.getType()->getWithNewType(builder_.getDoubleTy()));
    };
    Value* multiple = builder_.CreateFSub(in_double(call.getArgOperand(0)), in_double(&call));
    Value* whole = builder_.CreateUnaryIntrinsic(llvm::Intrinsic::round,
                                                 builder_.CreateFDiv(multiple, in_double(call.getArgOperand(1))));
    Value* place = call.getArgOperand(call.arg_size() - 1);
    llvm::Type* type = call.getType()->getWithNewType(builder_.getInt32Ty());
    builder_.CreateStore(builder_.CreateSelect(is_choice(OpenBits::as_refcl), builder_.CreateLoad(type, place),
                                               builder_.CreateFPToSI(whole, type)),
                         place);
  }

  // refcl gives INT_MIN for 0 and INT_MAX for a NaN. The others that are allowed are -INT_MAX and INT_MIN.
  Value* vary_exponent(llvm::CallInst& call) {
    Value* x = call.getArgOperand(0);
    const auto integer = [&](int value) { return llvm::ConstantInt::getSigned(call.getType(), value); };
    Value* other = builder_.CreateSelect(builder_.CreateFCmpUNO(x, x), integer(INT32_MIN), &call);
    Value* is_zero = builder_.CreateFCmpOEQ(x, llvm::ConstantFP::getZero(x->getType()));
    other = builder_.CreateSelect(is_zero, integer(-INT32_MAX), other);
    return builder_.CreateSelect(is_choice(OpenBits::as_refcl), &call, other);
  }

  Value* magnitude(Value* value) { return builder_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value); }
  Value* larger(Value* a, Value* b) { return builder_.CreateSelect(builder_.CreateFCmpOGT(a, b), a, b); }

  Value* largest_lane(Value* value) {
    Value* largest = real(0);
    for (unsigned lane = 0; lane < lanes_of(value); ++lane) largest = larger(largest, magnitude(wide(value, lane)));
    return largest;
  }

  Value* accumulated(Value* sum, Value* a, Value* b) {
    return hooks_.has(Operation::atomic) ? hook(Operation::accumulation, sum, a, b) : sum;
  }

  Value* vary_sum(llvm::Instruction& operation, Value* a, Value* b) {
    Value* sum = &operation;
    if (relaxed_) {
      sum = hook(Operation::reordered, sum, larger(magnitude(a), magnitude(b)));
    } else if (operation.getType()->getScalarType()->isHalfTy()) {
      sum = hook(Operation::sum, sum, a, operation.getOpcode() == llvm::Instruction::FSub ? builder_.CreateFNeg(b) : b);
    }
    return accumulated(sum, a, b);
  }

  Value* vary_operator(llvm::Instruction& operation) {
    if (llvm::isa<llvm::BitCastInst>(operation)) {
      if (operation.getType()->isIntOrIntVectorTy()) vary_nan(operation, 0);
      return nullptr;
    }
    if (auto* test = llvm::dyn_cast<llvm::FCmpInst>(&operation)) {
      builder_.SetInsertPoint(test);
      if (test->isEquality()) test->setOperand(0, hook(Operation::equality, test->getOperand(0), test->getOperand(1)));
      return nullptr;
    }
    Value* a = operation.getOperand(0);
    Value* b = operation.getOperand(1);
    const unsigned bits = operation.getType()->getScalarSizeInBits();
    switch (operation.getOpcode()) {
      case llvm::Instruction::FAdd:
      case llvm::Instruction::FSub: return vary_sum(operation, a, b);
      case llvm::Instruction::FMul:
        if (relaxed_) return hook(Operation::reordered, &operation, nullptr, a, b);
        return bits == 16 || may_be_added(operation) ? hook(Operation::product, &operation, a, b) : nullptr;
      case llvm::Instruction::FDiv:
        return bits != 64 || relaxed_ ? hook(Operation::division, &operation, real(bits == 16 ? 1 : 3), a, b) : nullptr;
      default: return nullptr;
    }
  }

  Value* vary_multiply_add(llvm::CallInst& call) {
    Value* a = call.getArgOperand(0);
    Value* b = call.getArgOperand(1);
    Value* addend = call.getArgOperand(2);
    Value* varied = hook(Operation::multiply_add, &call, a, b, addend);
    if (relaxed_) varied = hook(Operation::reordered, varied, addend, a, b);
    if (!relaxed_ && call.getType()->getScalarType()->isHalfTy())
      varied = hook(Operation::sum, varied, builder_.CreateFMul(a, b), addend);
    return accumulated(varied, a, addend);
  }

  // The same collective gives the sum of the magnitudes and the number of terms, which bound the error of any order.
  Value* vary_reduction(llvm::CallInst& call) {
    const auto collect = [&](Value* term) {
      auto* copy = llvm::cast<llvm::CallInst>(call.clone());
      copy->setArgOperand(0, term);
      return builder_.Insert(copy);
    };
    Value* magnitudes = collect(magnitude(call.getArgOperand(0)));
    return hook(Operation::reduction, &call, magnitudes, collect(llvm::ConstantFP::get(call.getType(), 1)));
  }

  // Each factor can add half an ULP of a partial product, which is at most one of the result.
  Value* vary_product(llvm::CallInst& call, const Builtin& builtin) {
    llvm::CallInst* size =
        builtin.scope == builtins::Scope::sub_group
            ? hooks_.call(mangled_symbol("get_sub_group_size", "v"), builder_.getInt32Ty())
            : hooks_.call(mangled_symbol("work_group_reduce_add", "j"), builder_.getInt32Ty(), {builder_.getInt32(1)});
    size->setCallingConv(call.getCallingConv());
    Value* half_ulps = builder_.CreateUIToFP(builder_.CreateShl(size, 1), call.getType());
    return hook(Operation::reduction, &call, magnitude(&call), half_ulps);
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
      Value* bits = hooks_.call("__refcl_sampler_bits", builder_.getInt32Ty(), {read.getArgOperand(1)});
      sampler = builder_.CreateUIToFP(bits, builder_.getDoubleTy());
      vary_argument(read, 2, Operation::coordinate, sampler);
    }
    return read.getType()->isFPOrFPVectorTy() ? hook(Operation::pixel_read, &read, sampler) : nullptr;
  }

  Value* vary_call(llvm::CallInst& call) {
    if (call.getIntrinsicID() == llvm::Intrinsic::fmuladd) return vary_multiply_add(call);
    const Builtin* builtin = row_of(call.getCalledFunction());
    if (builtin == nullptr || call.arg_empty()) return nullptr;
    if (builtin->kind == Kind::read_image) return vary_pixel_read(call);
    if (builtin->kind == Kind::write_image) vary_argument(call, call.arg_size() - 1, Operation::pixel_write);

    // The rest of a row is about the overloads for floating-point arguments.
    if (!call.getArgOperand(0)->getType()->isFPOrFPVectorTy()) return nullptr;
    if (builtin->domain == Domain::quotient_7_bit) vary_quotient(call);
    if (builtin->domain == Domain::sign_of_last) vary_nan(call, call.arg_size() - 1);
    return vary_function(call, *builtin);
  }

  Value* vary_function(llvm::CallInst& call, const Builtin& builtin) {
    using Error = Accuracy::Error;
    const double ulps = builtin.accuracy.ulps;
    const unsigned bits = call.getType()->getScalarSizeInBits();
    Value* x = call.getArgOperand(0);
    switch (builtin.accuracy.error) {
      case Error::none: break;
      case Error::ulps:
        if (relaxed_ && builtin.accuracy.family != Family::none)
          return vary_by_family(call, builtin, Operation::relaxed_function);
        return vary_within(call, builtin, bits == 16 ? std::min(ulps, 4.0) : ulps);
      case Error::reduced: return vary_by_family(call, builtin, Operation::half_function);
      case Error::native: return vary_by_family(call, builtin, Operation::native_function);
      case Error::fixed: return vary_within(call, builtin, ulps);
      case Error::division: return bits == 64 && !relaxed_ ? nullptr : hook(Operation::division, &call, real(ulps), x);
      case Error::multiply_add: return vary_multiply_add(call);
      case Error::dot_product: return vary_within(call, builtin, 2 * lanes_of(x) - 1);
      case Error::sum: return vary_reduction(call);
      case Error::product: return vary_product(call, builtin);
      case Error::exponent: return vary_exponent(call);
      case Error::zero_sign: return hook(Operation::extremum, &call);
    }
    return nullptr;
  }

  // Varies the result, and a second result of the same type.
  Value* vary_results(llvm::CallInst& call, const Builtin& builtin, Operation operation, Value* a, Value* b, Value* c) {
    if (builtin.second_result == builtins::SecondResult::like_result) {
      Value* place = call.getArgOperand(call.arg_size() - 1);
      builder_.CreateStore(hook(operation, builder_.CreateLoad(call.getType(), place), a, b, c), place);
    }
    return hook(operation, &call, a, b, c);
  }

  Value* vary_by_family(llvm::CallInst& call, const Builtin& builtin, Operation operation) {
    const bool is_binary = call.arg_size() > 1 && !call.getArgOperand(1)->getType()->isPointerTy();
    return vary_results(call, builtin, operation, real(static_cast<std::uint32_t>(builtin.accuracy.family)),
                        call.getArgOperand(0), is_binary ? call.getArgOperand(1) : real(1));
  }

  Value* vary_within(llvm::CallInst& call, const Builtin& builtin, double ulps) {
    return vary_results(call, builtin, Operation::function, real(ulps), scale_of_error(call, builtin.accuracy.scale),
                        real(builtin.accuracy.absolute));
  }

  // Null if the error is relative to the result alone.
  Value* scale_of_error(llvm::CallInst& call, Accuracy::Scale scale) {
    using Scale = Accuracy::Scale;
    Value* x = call.getArgOperand(0);
    switch (scale) {
      case Scale::none: break;
      case Scale::one: return real(1);
      case Scale::larger_argument: return larger(magnitude(x), magnitude(call.getArgOperand(1)));
      case Scale::largest_product: return builder_.CreateFMul(largest_lane(x), largest_lane(call.getArgOperand(1)));
    }
    return nullptr;
  }

  VariationHooks& hooks_;
  llvm::IRBuilder<>& builder_;
  const bool relaxed_;
  std::uint32_t sites_ = 0;
};

}  // namespace

void vary_arithmetic(VariationHooks& hooks, bool is_relaxed) {
  std::vector<llvm::Instruction*> instructions;
  for (llvm::Function& function : hooks.module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (llvm::isa<llvm::BinaryOperator, llvm::CallInst, llvm::BitCastInst, llvm::FCmpInst>(instruction))
        instructions.push_back(&instruction);
    }
  }
  // In the order of the code, so that a product's users are still as the program has them.
  Varier varier(hooks, is_relaxed);
  for (llvm::Instruction* instruction : instructions) varier.visit(*instruction);
}

}  // namespace refcl::compiler::instrument
