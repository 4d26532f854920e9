// Finds a function's row in the table of built-ins.
#include "compiler/ir/builtins.hpp"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>

#include <mutex>
#include <stdexcept>

#include "compiler/ir/mangling.hpp"

namespace refcl::compiler::builtins {
namespace {

using Index = llvm::StringMap<const Builtin*>;

// Adds each name that is `start` followed by what `pattern` stands for.
void add_names(Index& index, const Builtin& row, llvm::StringRef start, llvm::StringRef pattern) {
  const auto [plain, group] = pattern.split('{');
  if (group.empty()) {
    const llvm::SmallString<64> name = {start, plain};
    if (!index.try_emplace(name, &row).second) throw std::logic_error(std::string(name) + " is in two rows");
    return;
  }
  const auto [alternatives, rest] = group.split('}');
  for (const llvm::StringRef alternative : llvm::split(alternatives, ','))
    add_names(index, row, llvm::SmallString<64>({start, plain, alternative}), rest);
}

Index make_index() {
  Index index;
  for (const Builtin& row : table()) {
    for (const llvm::StringRef pattern : llvm::split(row.names, ' ')) add_names(index, row, "", pattern);
  }
  return index;
}

}  // namespace

const Index& rows_by_name() {
  // ThreadSanitizer sees this hand-off in an uninstrumented library, but not that of a static's own guard.
  static std::once_flag once;
  static Index index;
  std::call_once(once, [] { index = make_index(); });
  return index;
}

const Builtin* find(llvm::StringRef symbol) { return rows_by_name().lookup(unmangled_name(symbol)); }

}  // namespace refcl::compiler::builtins
