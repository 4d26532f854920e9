#include "compiler/jit/excerpts.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>

#include <span>
#include <stdexcept>

#include "compiler/cache/integrity.hpp"
#include "compiler/passes/lower/passes.hpp"

namespace refcl::compiler::jit {
namespace {

// Up to this many kernels, skipping the other kernels in the bitcode costs less than making excerpts would.
constexpr std::size_t kFewKernels = 64;
constexpr std::size_t kPartsOfOne = 16;
// Kernels that share most of the program, such as a large table, would otherwise hold a copy of it in every part.
constexpr std::size_t kLeastShrinking = 2;

std::optional<std::string> cut(std::string_view bitcode, std::span<const Kernel> kernels) {
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  context.setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo*, void*) {});  // the reader's are only warnings
  auto module = llvm::getLazyBitcodeModule({bitcode, "program"}, context, true);
  if (!module) throw std::runtime_error(llvm::toString(module.takeError()));

  llvm::SmallVector<llvm::Function*> functions;
  for (const Kernel& kernel : kernels) {
    if (llvm::Function* function = (*module)->getFunction(kernel.name)) functions.push_back(function);
  }
  passes::keep_excerpt(**module, functions);

  std::string part;
  llvm::raw_string_ostream stream(part);
  llvm::WriteBitcodeToFile(**module, stream);
  if (part.size() > bitcode.size() / kLeastShrinking) return std::nullopt;
  part.shrink_to_fit();
  return part;
}

}  // namespace

std::string_view Excerpts::with_kernel(std::size_t index) const {
  const std::lock_guard lock(mutex_);
  std::string_view bitcode = module_.bitcode;
  cache::Digest digest = digest_;
  const auto require_intact = [&] { cache::require_digest(cache::digest_of(bitcode), digest); };
  for (std::size_t first = 0, count = module_.kernels.size(); count > kFewKernels;) {
    const std::size_t step = llvm::divideCeil(count, kPartsOfOne);
    const std::size_t skipped = (index - first) / step * step;
    first += skipped;
    count = std::min(step, count - skipped);

    const Range range(first, count);
    if (!parts_.contains(range)) {
      require_intact();
      std::optional<std::string> part = cut(bitcode, std::span(module_.kernels).subspan(first, count));
      require_intact();
      const cache::Digest of_part = cache::digest_of(part.value_or(""));
      parts_.emplace(range, part ? std::optional(Part{*std::move(part), of_part}) : std::nullopt);
    }
    if (const std::optional<Part>& part = parts_.at(range))
      std::tie(bitcode, digest) = std::tie(part->bitcode, part->digest);
  }
  require_intact();
  return bitcode;
}

}  // namespace refcl::compiler::jit
