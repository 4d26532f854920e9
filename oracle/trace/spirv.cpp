#include "oracle/trace/spirv.hpp"

#include <cstring>
#include <functional>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <vector>

namespace refcl::trace {
namespace {

using Words = std::span<std::uint32_t>;

constexpr std::size_t kHeaderWords = 5;

// In the host's byte order.
std::vector<std::uint32_t> words_of(std::string_view module) {
  std::vector<std::uint32_t> words(module.size() / sizeof(std::uint32_t));
  module.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(std::uint32_t));
  if (!words.empty() && words[0] == __builtin_bswap32(spv::MagicNumber)) {
    for (std::uint32_t& word : words) word = __builtin_bswap32(word);
  }
  return words;
}

// `visit` gets each instruction with its first word, up to one that is malformed.
void for_each_instruction(Words words, const std::function<void(spv::Op, Words)>& visit) {
  for (std::size_t index = kHeaderWords; index < words.size();) {
    const std::size_t count = words[index] >> spv::WordCountShift;
    if (count == 0 || count > words.size() - index) return;
    visit(static_cast<spv::Op>(words[index] & spv::OpCodeMask), words.subspan(index, count));
    index += count;
  }
}

bool is_decoration(spv::Op op, Words instruction, spv::Decoration kind) {
  return op == spv::Op::OpDecorate && instruction.size() == 4 && instruction[2] == static_cast<std::uint32_t>(kind);
}

}  // namespace

std::string with_defaults(std::string_view module, const std::map<std::uint32_t, std::uint64_t>& constants) {
  using spv::Op;
  std::vector<std::uint32_t> words = words_of(module);
  std::map<std::uint32_t, std::uint64_t> by_result;
  for_each_instruction(words, [&](Op op, Words instruction) {
    if (is_decoration(op, instruction, spv::Decoration::SpecId) && constants.contains(instruction[3]))
      by_result[instruction[1]] = constants.at(instruction[3]);
    if (instruction.size() < 3 || !by_result.contains(instruction[2])) return;
    const std::uint64_t value = by_result[instruction[2]];
    if (op == Op::OpSpecConstantTrue || op == Op::OpSpecConstantFalse) {
      instruction[0] &= ~spv::OpCodeMask;
      instruction[0] |= static_cast<std::uint32_t>(value != 0 ? Op::OpSpecConstantTrue : Op::OpSpecConstantFalse);
    } else if (op == Op::OpSpecConstant && instruction.size() > 3) {
      std::memcpy(&instruction[3], &value, std::min(sizeof value, instruction.subspan(3).size_bytes()));
    }
  });
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(std::uint32_t)};
}

bool allows_unsafe_math(std::string_view module) {
  using Mode = spv::FPFastMathModeMask;
  constexpr auto kUnsafe = static_cast<std::uint32_t>(Mode::AllowRecip) | static_cast<std::uint32_t>(Mode::Fast) |
                           static_cast<std::uint32_t>(Mode::AllowReassocINTEL);
  std::vector<std::uint32_t> words = words_of(module);
  bool allows = false;
  for_each_instruction(words, [&](spv::Op op, Words instruction) {
    allows |= is_decoration(op, instruction, spv::Decoration::FPFastMathMode) && (instruction[3] & kUnsafe) != 0;
  });
  return allows;
}

}  // namespace refcl::trace
