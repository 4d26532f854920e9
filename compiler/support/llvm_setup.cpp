// Prepares the static LLVM for life in someone else's process.
#include "compiler/support/llvm_setup.hpp"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/TargetSelect.h>

#include <mutex>

#include "compiler/support/deep_stack.hpp"

namespace refcl::compiler {
namespace {

// Laying out blocks takes cubic time in the number of targets of one jump, so a long `switch` gets several tables.
void limit_jump_tables() {
  llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup("max-jump-table-size");
  if (option != nullptr) option->addOccurrence(0, option->ArgStr, "256");
}

}  // namespace

void set_up_llvm() {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::install_fatal_error_handler([](void*, const char* reason, bool) { abandon_work(reason); });
    llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { abandon_work_for_lack_of_memory(); });
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    limit_jump_tables();
  });
}

}  // namespace refcl::compiler
