// Describes the host's processor to LLVM.
#include "compiler/jit/target.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

#include <mutex>
#include <stdexcept>

namespace refcl::compiler::jit {
namespace {

struct Processor {
  std::string name;
  std::string features;
  bool has_fma;
};

Processor detect_host() {
  const llvm::StringMap<bool> detected = llvm::sys::getHostCPUFeatures();
  llvm::SubtargetFeatures features;
  for (const auto& feature : detected) features.AddFeature(feature.getKey(), feature.getValue());
  return {llvm::sys::getHostCPUName().str(), features.getString(), detected.lookup("fma")};
}

// Asked once: under a hypervisor, each CPUID instruction takes many microseconds.
const Processor& processor() {
  // ThreadSanitizer sees this hand-off in an uninstrumented library, but not that of a static's own guard.
  static std::once_flag once;
  static Processor host;
  std::call_once(once, [] { host = detect_host(); });
  return host;
}

}  // namespace

bool target_has_fma(unsigned level) { return level != 0 ? level >= 3 : processor().has_fma; }

std::string host_processor() { return processor().name + ',' + processor().features; }

std::unique_ptr<llvm::TargetMachine> create_target_machine(unsigned level) {
  const llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) throw std::runtime_error(error);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  const std::string name = level != 0 ? "x86-64-v" + std::to_string(level) : processor().name;
  // The vectorizer decides where to gather. Without this, LLVM would replace a masked gather by a branch for each lane.
  const std::string features = (level != 0 ? "" : processor().features + ',') + "+fast-gather";
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, name, features, options, llvm::Reloc::PIC_, llvm::CodeModel::Small));
}

}  // namespace refcl::compiler::jit
