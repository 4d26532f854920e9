// Object code linked into this process's memory.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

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

  bool contains(std::uint64_t address) const { return address >= begin_ && address < end_; }

 private:
  class Linker;
  class Memory;

  std::unique_ptr<Memory> memory_;
  std::map<std::string, const void*, std::less<>> symbols_;
  std::uint64_t begin_ = UINT64_MAX;
  std::uint64_t end_ = 0;
};

}  // namespace refcl::compiler::jit
