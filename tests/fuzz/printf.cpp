// printf prints once or returns -1, whatever the format and the arguments. The input's first line is the format, and
// the rest chooses the arguments.
#include "compiler/jit/printf.hpp"

#include <fuzzer/FuzzedDataProvider.h>

#include <vector>

#include "compiler/abi/launch.hpp"
#include "compiler/abi/printf.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace refcl::fuzz {
namespace {

using Kind = abi::PrintfHeader::Kind;

struct Output final : abi::Output {
  void write(std::string_view text) noexcept override { texts.emplace_back(text); }

  std::vector<std::string> texts;
};

// As compiler/passes/lower/lower_printf.cpp packs them.
std::vector<std::uint64_t> arguments(std::string_view choices) {
  FuzzedDataProvider input(reinterpret_cast<const std::uint8_t*>(choices.data()), choices.size());
  std::vector<std::uint64_t> words;
  while (input.remaining_bytes() != 0) {
    const Kind kind = input.PickValueInArray({Kind::integer, Kind::floating, Kind::pointer, Kind::other});
    const auto bits = input.PickValueInArray<std::uint16_t>({32, 64, 16, 8});
    const std::uint32_t elements = kind == Kind::other ? 0 : input.PickValueInArray({1, 1, 1, 2, 3, 4, 8, 16});
    words.push_back(abi::PrintfHeader{kind, bits, elements}.to_word());
    for (std::uint32_t i = 0; i < elements; ++i) {
      const auto word = input.ConsumeIntegral<std::uint64_t>();
      words.push_back(kind == Kind::pointer && word != 0 ? reinterpret_cast<std::uintptr_t>("text") : word);
    }
  }
  words.shrink_to_fit();
  return words;
}

}  // namespace

void try_input(std::string_view input) {
  const std::string format(input.substr(0, input.find_first_of(std::string_view("\n\0", 2))));
  const std::vector<std::uint64_t> words = arguments(input.substr(format.size()));
  Output output;
  const refcl_group group = {.output = reinterpret_cast<std::uintptr_t>(static_cast<abi::Output*>(&output))};
  const int result = compiler::jit::kernel_printf(&group, format.c_str(), words.data(), words.size());
  expect(result == 0 ? output.texts.size() == 1 : result == -1 && output.texts.empty(), "it prints all or nothing");
  const std::string_view plain = std::string_view(format).substr(0, format.find('%'));
  expect(result == 0 ? output.texts[0].starts_with(plain) : plain != format, "plain text is printed as it is");
}

}  // namespace refcl::fuzz
