// Object code linked into this process's memory.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/jit/gdb_registration.hpp"

namespace refcl::compiler::jit {

class LoadedObject {
 public:
  // The address of a symbol that the object uses and does not define, or null.
  using Resolver = std::function<const void*(std::string_view name)>;

  // Throws std::runtime_error.
  LoadedObject(std::string_view bytes, const Resolver& resolve);

  // Unmaps the memory.
  ~LoadedObject();

  // The address of a symbol that the object exports, or null.
  const void* find(std::string_view name) const;

  // `bytes` are those that it was made from. Throws std::runtime_error.
  void show_to_debugger(std::string_view bytes);

  // Its memory then stays until the process ends.
  void name_for_perf(std::string_view name);

  bool contains(std::uint64_t address) const { return address >= begin_ && address < end_; }

 private:
  class Linker;
  class Memory;
  class KeptMemory;

  std::shared_ptr<Memory> memory_;
  std::map<std::string, const void*, std::less<>> symbols_;
  std::uint64_t begin_ = UINT64_MAX;
  std::uint64_t end_ = 0;
  GdbRegistration::Addresses sections_;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> code_;  // the address and size of each part
  std::optional<GdbRegistration> registration_;
};

}  // namespace refcl::compiler::jit
