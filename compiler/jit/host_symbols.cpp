// The list: printf, the checker, the judge, code for a debugger, the maths library's helpers, and what LLVM calls where
// the processor has no instruction.
#include "compiler/jit/host_symbols.hpp"

#include <cmath>
#include <cstring>
#include <mutex>
#include <unordered_map>

#include "compiler/abi/check.hpp"
#include "compiler/abi/printf.hpp"
#include "compiler/abi/screen.hpp"
#include "compiler/abi/variation.hpp"
#include "compiler/abi/work_item.hpp"
#include "compiler/builtins/math/symbols.hpp"
#include "compiler/jit/printf.hpp"

// The C compiler's support routines, which no header declares. Only their addresses are taken.
// clang-format off
#define FOR_SUPPORT_ROUTINES(F) \
  F(__extendhfsf2) F(__extendhfdf2) F(__truncsfhf2) F(__truncdfhf2) \
  F(__divti3) F(__modti3) F(__udivti3) F(__umodti3) \
  F(__floattisf) F(__floattidf) F(__floatuntisf) F(__floatuntidf) F(__fixsfti) F(__fixdfti) F(__fixunssfti) F(__fixunsdfti)
// clang-format on
#define DECLARE(name) extern "C" void name();
FOR_SUPPORT_ROUTINES(DECLARE)  // NOLINT(bugprone-reserved-identifier)

namespace refcl::compiler::jit {
namespace {

using Symbols = std::unordered_map<std::string_view, const void*>;

template <class Signature>
const void* address(Signature* function) {
  return reinterpret_cast<const void*>(function);
}

template <auto kHook, class Host, class Result, class... Parameters>
const void* hook_address(Result (Host::*)(Parameters...) noexcept) {
  return address(+[](const refcl_group* group, Parameters... arguments) {
    return (reinterpret_cast<Host*>(group->checker)->*kHook)(arguments...);
  });
}

#define HOOK(name) {"__refcl_check_" #name, hook_address<&abi::check::Checker::name>(&abi::check::Checker::name)},
#define SCREEN_HOOK(name) \
  {"__refcl_screen_" #name, hook_address<&abi::screen::Screen::name>(&abi::screen::Screen::name)},
#define ENTRY(name) {#name, address(::name)},
// Only functions whose results are exact, and so the same in every C library.
#define EXACT(name, ...) {#name, address<double(__VA_ARGS__)>(::name)}, ENTRY(name##f)

Symbols list_symbols() {
  // clang-format off
  return {
      {abi::kPrintfFunction, address<abi::PrintfFunction>(kernel_printf)},
      {abi::kAssertionFunction, address<abi::PrintfFunction>(fail_assertion)},
      {"__refcl_run_work_items", address(abi::run_work_items)},
      {"__refcl_current_work_item", address(abi::current_work_item)},
      {"__refcl_wait_for_region", address(abi::wait_for_region)},
      ENTRY(memcpy) ENTRY(memmove) ENTRY(memset)
      EXACT(ceil, double) EXACT(floor, double) EXACT(trunc, double) EXACT(round, double) EXACT(roundeven, double)
      EXACT(rint, double) EXACT(nearbyint, double) EXACT(ldexp, double, int) EXACT(frexp, double, int*)
      EXACT(fmin, double, double) EXACT(fmax, double, double) EXACT(fmod, double, double)
      EXACT(fma, double, double, double)
      FOR_SUPPORT_ROUTINES(ENTRY)
      REFCL_FOR_CHECK_HOOKS(HOOK)
      REFCL_FOR_SCREEN_HOOKS(SCREEN_HOOK)
      ENTRY(refcl_vary_begin) ENTRY(refcl_vary_real) ENTRY(refcl_vary_open_bits) ENTRY(refcl_vary_atomic)
      ENTRY(refcl_vary_loop) ENTRY(refcl_vary_max_sub_group_size)
      ENTRY(refcl_vary_real_in_tile) ENTRY(refcl_vary_loop_in_tile)
  };
  // clang-format on
}

}  // namespace

const void* find_host_symbol(std::string_view name, bool has_fma) {
  for (const MathSymbol& symbol : math_symbols(has_fma)) {
    if (name == symbol.name) return symbol.address;
  }
  static std::once_flag once;  // visible to ThreadSanitizer, unlike a static's own guard
  static Symbols symbols;
  std::call_once(once, [] { symbols = list_symbols(); });
  const auto symbol = symbols.find(name);
  return symbol != symbols.end() ? symbol->second : nullptr;
}

}  // namespace refcl::compiler::jit
