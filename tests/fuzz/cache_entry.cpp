// The contents of a cache entry are refused, or else decode to a value that encodes to the same bytes.
#include "compiler/cache/cache.hpp"
#include "compiler/frontend/surroundings.hpp"
#include "compiler/jit/code_generator.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace refcl::fuzz {
namespace {

using namespace compiler;

template <class Value>
void try_to_decode(std::string_view bytes) {
  Value value;
  std::string_view rest = bytes;
  if (!cache::encoding::take(rest, value)) return;
  bytes.remove_suffix(rest.size());
  expect(cache::encode(value) == bytes, "a value has one encoding");
}

}  // namespace

void try_input(std::string_view input) {
  // Zeros complete whatever the input has begun, so it need not guess the layout of a whole entry.
  const std::string padded = std::string(input) + std::string(512, '\0');
  for (const std::string_view bytes : {input, std::string_view(padded)}) {
    try_to_decode<Surroundings>(bytes);
    try_to_decode<Module>(bytes);
    try_to_decode<jit::KernelObject>(bytes);
  }

  const cache::Digest key;
  expect(!cache::contents_of_entry(key, input), "no bytes pass for an entry by chance");
  expect(cache::contents_of_entry(key, cache::make_entry(key, input)) == input, "an entry gives back its contents");
}

}  // namespace refcl::fuzz
