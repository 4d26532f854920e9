// Bytes that a command uses, with what keeps them alive.
#pragma once

#include <optional>

#include "runtime/core/memory/memory.hpp"
#include "runtime/storage/region.hpp"

namespace refcl {

struct Operand {
  Region region;
  Ref<Memory> memory = nullptr;
  Ref<Storage> svm = nullptr;
  std::optional<unsigned> argument = std::nullopt;  // if a kernel is given it as one

  // Null for the application's own memory.
  Storage* storage() const { return memory ? &memory->storage() : svm.get(); }
};

}  // namespace refcl
