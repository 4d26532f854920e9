// Prepares the static LLVM for life in someone else's process.
#include "compiler/support/llvm_setup.hpp"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/TargetSelect.h>

#include <mutex>

#include "compiler/support/deep_stack.hpp"

namespace refcl::compiler {

void set_up_llvm() {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::install_fatal_error_handler([](void*, const char* reason, bool) { abandon_work(reason); });
    llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { abandon_work_for_lack_of_memory(); });
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });
}

}  // namespace refcl::compiler
