// The bytes that one command really touched.
#pragma once

#include <string>
#include <vector>

#include "runtime/check/footprint/byte_set.hpp"
#include "runtime/core/memory/memory.hpp"

namespace refcl::check {

// Those that it reached through one object. Offsets are from the start of the storage.
struct Touched {
  Ref<Storage> storage;
  Ref<Memory> memory;    // null for SVM or a variable
  std::string argument;  // "argument 1 'out'" or a variable's name, if it is a kernel's
  ByteSet read;
  ByteSet written;
  ByteSet atomic;  // changed by atomic operations; an atomic load is in no set
  // In fine-grained SVM or a variable: a release follows every use of these bytes, so others may acquire them.
  ByteSet released = {};
};

using Footprint = std::vector<Touched>;

}  // namespace refcl::check
