// The contents of a cache entry are refused, or else decode to a value that encodes to the same bytes.
#include "compiler/cache/cache.hpp"
#include "compiler/frontend/dependencies.hpp"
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
    try_to_decode<Dependencies>(bytes);
    try_to_decode<Module>(bytes);
    try_to_decode<jit::KernelObject>(bytes);
  }

  // The fuzzer sees the operands of comparisons, so it can learn a digest and write a sound entry.
  const cache::Digest key;
  if (const auto contents = cache::contents_of_entry(key, input)) {
    expect(cache::make_entry(key, *contents) == input, "only what the cache would write passes for an entry");
  }
  expect(cache::contents_of_entry(key, cache::make_entry(key, input)) == input, "an entry gives back its contents");
}

}  // namespace refcl::fuzz
