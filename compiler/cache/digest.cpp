// The 128-bit XXH3.
#include "compiler/cache/digest.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace refcl::compiler::cache {

Digest digest_of(std::string_view bytes) {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(bytes));
  return {hash.low64, hash.high64};
}

}  // namespace refcl::compiler::cache
