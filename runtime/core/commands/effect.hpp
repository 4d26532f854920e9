// What a command does to memory. Checks, schedules and the judge know a command by its effects alone.
#pragma once

#include <optional>
#include <vector>

#include "runtime/core/commands/operand.hpp"
#include "runtime/storage/mapping.hpp"

namespace refcl {

// An operand without storage is the application's own memory, which the command borrows until it ends.
struct Effect {
  enum class Kind {
    keep,        // is to use none of the bytes
    read,        // all of them
    write,       // all of them
    may_access,  // a kernel or a native kernel decides which it reads and writes
    free,
    map,
    unmap,
  };

  Kind kind;
  Operand operand;
  std::optional<Operand> source = std::nullopt;  // of a write that is a copy
  Ref<Mapping> mapping = nullptr;                // of a map or an unmap
};

using Effects = std::vector<Effect>;

}  // namespace refcl
