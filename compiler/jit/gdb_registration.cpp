#include "compiler/jit/gdb_registration.hpp"

#include <llvm/Object/ELF.h>

#include <mutex>
#include <stdexcept>

namespace refcl::compiler::jit {

enum class DebuggerAction : std::uint32_t { none, add, remove };

struct DebuggerDescriptor {
  std::uint32_t version;
  DebuggerAction action;
  GdbRegistration::Entry* changed;
  GdbRegistration::Entry* first;
};

// A debugger looks for these two in each library, so another JIT in the process keeps its own. They are exported
// because packages are stripped.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
[[gnu::visibility("default")]] DebuggerDescriptor __jit_debug_descriptor = {1, DebuggerAction::none, nullptr, nullptr};
[[gnu::visibility("default"), gnu::noinline]] void __jit_debug_register_code() { asm volatile("" ::: "memory"); }
}
// NOLINTEND(bugprone-reserved-identifier)

namespace {

std::mutex descriptor_mutex;

void announce(DebuggerAction action, GdbRegistration::Entry& entry) {
  __jit_debug_descriptor.action = action;
  __jit_debug_descriptor.changed = &entry;
  __jit_debug_register_code();
}

template <class T>
T or_throw(llvm::Expected<T> value) {
  if (!value) throw std::runtime_error(llvm::toString(value.takeError()));
  return std::move(*value);
}

// The debugger relocates the debug information itself, by the addresses in the section headers.
void set_addresses(std::string& object, const GdbRegistration::Addresses& addresses) {
  using Elf = llvm::object::ELF64LEFile;
  const Elf file = or_throw(Elf::create(object));
  for (const Elf::Elf_Shdr& header : or_throw(file.sections())) {
    const auto address = addresses.find(std::string_view(or_throw(file.getSectionName(header))));
    if (address != addresses.end()) const_cast<Elf::Elf_Shdr&>(header).sh_addr = address->second;
  }
}

}  // namespace

GdbRegistration::GdbRegistration(std::string_view object, const Addresses& addresses) : object_(object) {
  set_addresses(object_, addresses);
  const std::lock_guard lock(descriptor_mutex);
  entry_ = {__jit_debug_descriptor.first, nullptr, object_.data(), object_.size()};
  if (entry_.next != nullptr) entry_.next->previous = &entry_;
  __jit_debug_descriptor.first = &entry_;
  announce(DebuggerAction::add, entry_);
}

GdbRegistration::~GdbRegistration() {
  const std::lock_guard lock(descriptor_mutex);
  (entry_.previous != nullptr ? entry_.previous->next : __jit_debug_descriptor.first) = entry_.next;
  if (entry_.next != nullptr) entry_.next->previous = entry_.previous;
  announce(DebuggerAction::remove, entry_);
}

}  // namespace refcl::compiler::jit
