// Packs printf's arguments with their types, so that the host can check them against the format.
#include <llvm/IR/Module.h>

#include "compiler/abi/printf.hpp"
#include "compiler/ir/item_function.hpp"
#include "compiler/passes/lower/passes.hpp"

namespace refcl::compiler::passes {
namespace {

using Kind = abi::PrintfHeader::Kind;

abi::PrintfHeader describe(const llvm::CallInst& call, unsigned index) {
  const llvm::Type* type = call.getArgOperand(index)->getType();
  const std::uint32_t elements = spir::component_count(*type);
  const auto bits = static_cast<std::uint16_t>(type->getScalarSizeInBits());
  if (type->isIntOrIntVectorTy() && bits <= 64) return {Kind::integer, bits, elements};
  if (type->isFPOrFPVectorTy() && bits <= 64) return {Kind::floating, bits, elements};
  if (type->isPointerTy() && !call.isByValArgument(index)) return {Kind::pointer, 64, 1};
  return {Kind::other, 0, 0};
}

llvm::Value* widen(llvm::IRBuilder<>& builder, llvm::Value* value) {
  llvm::Type* type = value->getType();
  if (type->isIntOrIntVectorTy()) return builder.CreateZExt(value, type->getWithNewType(builder.getInt64Ty()));
  if (type->isFPOrFPVectorTy()) return builder.CreateFPExt(value, type->getWithNewType(builder.getDoubleTy()));
  return value;
}

void lower(llvm::CallInst& call) {
  llvm::SmallVector<abi::PrintfHeader> headers;
  std::uint64_t word_count = 0;
  for (unsigned index = 1; index < call.arg_size(); ++index) {
    headers.push_back(describe(call, index));
    word_count += 1 + headers.back().elements;
  }

  llvm::IRBuilder<> builder(&call.getFunction()->getEntryBlock().front());
  llvm::Value* words = builder.CreateAlloca(llvm::ArrayType::get(builder.getInt64Ty(), word_count), nullptr, "words");
  builder.SetInsertPoint(&call);
  builder.CreateLifetimeStart(words);
  std::uint64_t position = 0;
  const auto append = [&](llvm::Value* value, std::uint32_t count) {
    builder.CreateAlignedStore(value, builder.CreateConstInBoundsGEP1_64(builder.getInt64Ty(), words, position),
                               llvm::Align(8));
    position += count;
  };
  for (auto [header, argument] : llvm::zip(headers, llvm::drop_begin(call.args()))) {
    append(builder.getInt64(header.to_word()), 1);
    if (header.elements != 0) append(widen(builder, argument), header.elements);
  }

  llvm::Type* constant_pointer = builder.getPtrTy(spir::kConstant);
  const bool is_assertion = call.getArgOperand(0)->getName().starts_with(abi::kAssertionFormat);
  const char* name = is_assertion ? abi::kAssertionFunction : abi::kPrintfFunction;
  const llvm::FunctionCallee host = call.getModule()->getOrInsertFunction(
      name, builder.getInt32Ty(), constant_pointer, constant_pointer, builder.getPtrTy(), builder.getInt64Ty());
  llvm::Value* format = builder.CreatePointerBitCastOrAddrSpaceCast(call.getArgOperand(0), constant_pointer);
  llvm::CallInst* result =
      builder.CreateCall(host, {call_intrinsic(builder, kGroup), format, words, builder.getInt64(word_count)});
  result->setDoesNotThrow();
  result->addParamAttr(2, llvm::Attribute::getWithCaptureInfo(call.getContext(), llvm::CaptureInfo::none()));
  builder.CreateLifetimeEnd(words);
  call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

}  // namespace

void lower_printf(llvm::Module& module) {
  llvm::Function* printf = module.getFunction("printf");
  if (printf == nullptr || !printf->isDeclaration()) return;
  for (llvm::User* user : llvm::make_early_inc_range(printf->users())) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    // Under another declaration it is some other function, which the program lacks.
    if (call != nullptr && call->getType()->isIntegerTy(32) && !call->arg_empty() &&
        call->getArgOperand(0)->getType()->isPointerTy()) {
      lower(*call);
    }
  }
}

}  // namespace refcl::compiler::passes
