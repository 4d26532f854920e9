// Shows object code to a debugger, by the JIT compilation interface of GDB's manual.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace refcl::compiler::jit {

// The code is known to a debugger while this exists, also to one that attaches later.
class GdbRegistration {
 public:
  using Addresses = std::map<std::string, std::uint64_t, std::less<>>;  // of the loaded sections, by name

  // Throws std::runtime_error.
  GdbRegistration(std::string_view object, const Addresses& addresses);
  ~GdbRegistration();
  GdbRegistration(const GdbRegistration&) = delete;
  GdbRegistration& operator=(const GdbRegistration&) = delete;

  // The debugger's `jit_code_entry`.
  struct Entry {
    Entry* next;
    Entry* previous;
    const char* object;
    std::uint64_t size;
  };

 private:
  std::string object_;
  Entry entry_ = {};
};

}  // namespace refcl::compiler::jit
