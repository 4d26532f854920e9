// The functions of the checker and the screen as generated code calls them. Their types come from the C++ declarations.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <type_traits>

#include "compiler/abi/check.hpp"
#include "compiler/abi/screen.hpp"
#include "compiler/ir/spir.hpp"

namespace refcl::compiler {

template <class T>
llvm::Type* llvm_type(llvm::LLVMContext& context) {
  if constexpr (std::is_void_v<T>) {
    return llvm::Type::getVoidTy(context);
  } else if constexpr (std::is_pointer_v<T>) {
    return llvm::PointerType::getUnqual(context);
  } else if constexpr (std::is_same_v<T, double>) {
    return llvm::Type::getDoubleTy(context);
  } else {
    return llvm::Type::getIntNTy(context, 8 * sizeof(T));
  }
}

struct Hook {
  template <class Host, class Result, class... Parameters>
  constexpr Hook(const char* symbol, Result (Host::*)(Parameters...) noexcept)
      : symbol(symbol), type([](llvm::LLVMContext& context) {
          return llvm::FunctionType::get(
              llvm_type<Result>(context),
              {llvm::PointerType::get(context, spir::kConstant), llvm_type<Parameters>(context)...}, false);
        }) {}

  const char* symbol;
  llvm::FunctionType* (*type)(llvm::LLVMContext&);
};

inline constexpr llvm::StringLiteral kHookPrefix = "__refcl_check_";

namespace hook {
#define REFCL_DEFINE_HOOK(name) inline constexpr Hook name("__refcl_check_" #name, &abi::check::Checker::name);
REFCL_FOR_CHECK_HOOKS(REFCL_DEFINE_HOOK)
#undef REFCL_DEFINE_HOOK
}  // namespace hook

namespace screen_hook {
#define REFCL_DEFINE_HOOK(name) inline constexpr Hook name("__refcl_screen_" #name, &abi::screen::Screen::name);
REFCL_FOR_SCREEN_HOOKS(REFCL_DEFINE_HOOK)
#undef REFCL_DEFINE_HOOK
}  // namespace screen_hook

// The arguments are converted to the hook's types.
llvm::CallInst* call_hook(llvm::IRBuilder<>& builder, const Hook& hook, llvm::Value* group,
                          llvm::ArrayRef<llvm::Value*> arguments);

bool is_call_of(const llvm::Instruction& instruction, llvm::StringRef symbol);

}  // namespace refcl::compiler
