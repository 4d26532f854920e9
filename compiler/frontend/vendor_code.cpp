#include "compiler/frontend/vendor_code.hpp"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

namespace refcl::compiler {
namespace {

// These errors come from Clang's parser, its semantic checks and ir_rules.cpp, and only the log has them all.
constexpr const char* kAssembly = "error: [^\n]*(inline assembly|'asm'| asm$| in asm)";
constexpr const char* kFunction =
    "error: [^\n]*(undeclared|undefined|unknown) [a-z]+ "
    "'(__builtin_amdgcn|__builtin_IB|__nvvm|__ockl|__ocml|amd|arm|intel|qcom)_";

bool has(const Log& log, const char* pattern) { return llvm::Regex(pattern, llvm::Regex::Newline).match(log.text()); }

}  // namespace

void explain_vendor_code(const Device& device, Log& log) {
  if (!log.failed()) return;
  const bool is_assembly = has(log, kAssembly);
  if (!is_assembly && !has(log, kFunction)) return;
  std::string note = fmt::format("note: refcl cannot imitate {}\n",
                                 is_assembly ? "inline assembly, such as PTX" : "this function of a vendor's");
  if (!device.macros.empty()) {
    note +=
        fmt::format("note: if the kernel chooses that code by {}, take the macro out of the profile's \"macros\"\n",
                    fmt::join(llvm::map_range(device.macros, [](const Macro& macro) { return macro.name; }), " or "));
  }
  note +=
      "note: if the application chooses that code, change what it looks at in the profile: usually \"vendor\", "
      "else \"vendor_id\", \"platform_vendor\", \"name\" or \"extensions\"\n";
  log.append(note, /*has_errors=*/false);
}

}  // namespace refcl::compiler
