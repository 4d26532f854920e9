// Drives ORC's linker, JITLink, directly. An ORC session would add only what is not wanted here: symbol tables that
// outlive the program, and threads. With memory in this process, linking ends before `link` returns.
#include "compiler/jit/loaded_object.hpp"

#include <llvm/ExecutionEngine/JITLink/ELF_x86_64.h>
#include <llvm/ExecutionEngine/JITLink/JITLink.h>
#include <llvm/Support/Process.h>

#include <algorithm>
#include <mutex>
#include <stdexcept>

#include "compiler/jit/perf_map.hpp"
#include "compiler/support/deep_stack.hpp"

namespace refcl::compiler::jit {

namespace jitlink = llvm::jitlink;

class LoadedObject::Memory {
 public:
  ~Memory() {
    if (allocation) llvm::consumeError(manager.deallocate(std::move(allocation)));
  }

  jitlink::InProcessMemoryManager manager{llvm::sys::Process::getPageSizeEstimate()};
  jitlink::JITLinkMemoryManager::FinalizedAlloc allocation;
};

// Memory whose addresses must not be used again yet.
class LoadedObject::KeptMemory {
 public:
  static KeptMemory for_perf;
  // gdb looks at its breakpoints only when code is added. Until then, it takes those in removed code to be in place.
  static KeptMemory for_debugger;

  void add(std::shared_ptr<Memory> memory) {
    const std::lock_guard lock(mutex_);
    blocks_.push_back(std::move(memory));
  }

  std::vector<std::shared_ptr<Memory>> take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(blocks_, {});
  }

 private:
  std::mutex mutex_;
  std::vector<std::shared_ptr<Memory>> blocks_;
};

LoadedObject::KeptMemory LoadedObject::KeptMemory::for_perf;
LoadedObject::KeptMemory LoadedObject::KeptMemory::for_debugger;

class LoadedObject::Linker final : public jitlink::JITLinkContext {
 public:
  Linker(LoadedObject& object, const Resolver& resolve, std::string& failure)
      : JITLinkContext(nullptr), object_(object), resolve_(resolve), failure_(failure) {}

  jitlink::JITLinkMemoryManager& getMemoryManager() override { return object_.memory_->manager; }

  void notifyFailed(llvm::Error error) override { failure_ = llvm::toString(std::move(error)); }

  void lookup(const LookupMap& names, std::unique_ptr<jitlink::JITLinkAsyncLookupContinuation> next) override {
    jitlink::AsyncLookupResult addresses;
    for (const auto& [name, flags] : names) {
      const void* address = resolve_(*name);
      if (address == nullptr) return next->run(llvm::createStringError("'" + *name + "' is defined nowhere"));
      addresses[name] = {llvm::orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
    }
    next->run(std::move(addresses));
  }

  llvm::Error notifyResolved(jitlink::LinkGraph& graph) override {
    for (const jitlink::Symbol* symbol : graph.defined_symbols()) {
      if (symbol->getScope() != jitlink::Scope::Default) continue;
      object_.symbols_.emplace((*symbol->getName()).str(), symbol->getAddress().toPtr<const void*>());
    }
    for (const jitlink::Block* block : graph.blocks()) {
      if (block->getSection().getMemLifetime() != llvm::orc::MemLifetime::Standard) continue;
      object_.begin_ = std::min(object_.begin_, block->getRange().Start.getValue());
      object_.end_ = std::max(object_.end_, block->getRange().End.getValue());
    }
    for (const jitlink::Section& section : graph.sections()) {
      const jitlink::SectionRange range(section);
      if (range.empty() || section.getMemLifetime() != llvm::orc::MemLifetime::Standard) continue;
      object_.sections_.emplace(section.getName(), range.getStart().getValue());
      if ((llvm::to_underlying(section.getMemProt()) & llvm::to_underlying(llvm::orc::MemProt::Exec)) != 0)
        object_.code_.emplace_back(range.getStart().getValue(), range.getSize());
    }
    return llvm::Error::success();
  }

  void notifyFinalized(jitlink::JITLinkMemoryManager::FinalizedAlloc allocation) override {
    object_.memory_->allocation = std::move(allocation);
  }

 private:
  LoadedObject& object_;
  const Resolver& resolve_;
  std::string& failure_;
};

LoadedObject::LoadedObject(std::string_view bytes, const Resolver& resolve) : memory_(std::make_shared<Memory>()) {
  on_deep_stack([&] {
    const auto names = std::make_shared<llvm::orc::SymbolStringPool>();
    auto graph = jitlink::createLinkGraphFromELFObject_x86_64(llvm::MemoryBufferRef(bytes, "kernel"), names);
    if (!graph) throw std::runtime_error(llvm::toString(graph.takeError()));
    std::string failure;
    jitlink::link_ELF_x86_64(std::move(*graph), std::make_unique<Linker>(*this, resolve, failure));
    if (!failure.empty()) throw std::runtime_error(failure);
  });
}

LoadedObject::~LoadedObject() {
  if (!registration_) return;
  registration_.reset();
  KeptMemory::for_debugger.add(std::move(memory_));
}

void LoadedObject::show_to_debugger(std::string_view bytes) {
  const auto removed = KeptMemory::for_debugger.take();
  registration_.emplace(bytes, sections_);
}

void LoadedObject::name_for_perf(std::string_view name) {
  KeptMemory::for_perf.add(memory_);
  for (const auto& [address, size] : code_) add_to_perf_map(address, size, name);
}

const void* LoadedObject::find(std::string_view name) const {
  const auto symbol = symbols_.find(name);
  return symbol != symbols_.end() ? symbol->second : nullptr;
}

}  // namespace refcl::compiler::jit
