// The steps that both kinds of checked code share call the exact checker. In a screened kernel each such call gets the
// screen's counterpart, or is dropped if it can only order accesses. Any other stops the kernel.
#include <llvm/IR/Module.h>

#include <bit>

#include "compiler/instrument/frame.hpp"
#include "compiler/instrument/steps.hpp"
#include "compiler/ir/screen_calls.hpp"

namespace refcl::compiler::instrument {
namespace {

class Replacement {
 public:
  Replacement(llvm::CallInst& call, const abi::check::Tables& tables) : call_(call), tables_(tables), builder_(&call) {}

  void add() {
    if (is(hook::leave) || is(hook::fence) || is(hook::release) || is(hook::acquire)) return;
    if (is(hook::arrive_at_step) || is(hook::leave_step)) return;
    if (is(hook::arrive)) return arrive(0, builder_.CreateAnd(argument(2), UINT8_MAX), argument(3));
    if (is(hook::check_uniform)) return compare_argument();
    if (is(hook::check_argument)) {
      screen::call(builder_, screen_hook::check_argument, group(), {argument(0), argument(2), argument(3)});
    } else if (is(hook::limit_atomic)) {
      llvm::Value* launch = builder_.getInt32(static_cast<std::uint32_t>(abi::check::Reach::launch));
      screen::expect(builder_, group(), builder_.CreateICmpEQ(argument(0), launch));
    } else {
      screen::require(builder_, group(), builder_.getFalse());
    }
  }

 private:
  bool is(const Hook& hook) const { return is_call_of(call_, hook.symbol); }
  llvm::Value* group() const { return call_.getArgOperand(0); }
  llvm::Value* argument(unsigned index) const { return call_.getArgOperand(1 + index); }
  std::uint64_t constant(unsigned index) const {
    return llvm::cast<llvm::ConstantInt>(argument(index))->getZExtValue();
  }

  void arrive(std::uint16_t slot, llvm::Value* fences, llvm::Value* value) {
    static_assert(offsetof(abi::screen::Meeting, fences) == 0);
    const abi::screen::Meeting meeting{
        .fences = 0,
        .is_of_sub_group = tables_.sites[constant(1)].operation == Operation::sub_group_wait,
        .slot = slot};
    screen::call(builder_, screen_hook::arrive, group(),
                 {argument(0), builder_.CreateOr(fences, std::bit_cast<std::uint32_t>(meeting)), value});
  }

  // At one position, different arguments give different values.
  void compare_argument() {
    constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
    arrive(1 + constant(3), builder_.getInt32(0),
           builder_.CreateAdd(builder_.CreateMul(argument(2), builder_.getInt64(kOdd)), argument(4)));
  }

  llvm::CallInst& call_;
  const abi::check::Tables& tables_;
  Builder builder_;
};

}  // namespace

void replace_exact_hooks(llvm::Module& module, const abi::check::Tables& tables) {
  for (llvm::Function& callee : module) {
    if (!callee.isDeclaration() || !callee.getName().starts_with(kHookPrefix)) continue;
    for (llvm::User* user : llvm::make_early_inc_range(callee.users())) {
      auto& call = llvm::cast<llvm::CallInst>(*user);
      Replacement(call, tables).add();
      if (!call.use_empty()) call.replaceAllUsesWith(llvm::Constant::getNullValue(call.getType()));
      call.eraseFromParent();
    }
  }
}

}  // namespace refcl::compiler::instrument
