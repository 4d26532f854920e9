#include "compiler/spirv/binary.hpp"

#include <llvm/Support/ConvertUTF.h>

#include <algorithm>
#include <cstring>

#include "support/spirv_environment.hpp"

namespace refcl::compiler::spirv {
namespace {

struct Name {
  std::uint32_t number;
  std::string_view text;
};

#include "spirv_names.inc"

constexpr std::size_t kWordSize = sizeof(std::uint32_t);
constexpr std::size_t kHeaderWords = 5;
constexpr std::size_t kMaxModuleSize = std::size_t{256} << 20;
constexpr std::size_t kMaxDecorations = 256;  // of one id
constexpr std::uint32_t kCompositeConstructContinued = 6096;

std::string name_in(std::span<const Name> names, std::uint32_t number, std::string_view prefix = {}) {
  const auto found = std::ranges::find(names, number, &Name::number);
  return found != names.end() ? std::string(found->text) : fmt::format("{}{}", prefix, number);
}

// In the host's byte order, whichever the module has.
std::vector<std::uint32_t> read_words(std::string_view bytes) {
  require(bytes.size() >= kHeaderWords * kWordSize, "the module is too short for the header of SPIR-V");
  require(bytes.size() <= kMaxModuleSize, "the module is larger than {} MiB", kMaxModuleSize >> 20);
  std::vector<std::uint32_t> words(bytes.size() / kWordSize);
  std::memcpy(words.data(), bytes.data(), words.size() * kWordSize);
  if (words[0] == __builtin_bswap32(spv::MagicNumber)) {
    for (std::uint32_t& word : words) word = __builtin_bswap32(word);
  }
  require(words[0] == spv::MagicNumber, "the module does not start with the magic number of SPIR-V");
  require(bytes.size() % kWordSize == 0, "the module has {} bytes, which is no whole number of words", bytes.size());
  return words;
}

// SPV_INTEL_long_composites.
bool continues(Op op, Op previous) {
  switch (previous) {
    case Op::OpTypeStruct: return op == Op::OpTypeStructContinuedINTEL;
    case Op::OpConstantComposite: return op == Op::OpConstantCompositeContinuedINTEL;
    case Op::OpSpecConstantComposite: return op == Op::OpSpecConstantCompositeContinuedINTEL;
    case Op::OpCompositeConstruct: return static_cast<std::uint32_t>(op) == kCompositeConstructContinued;
    default: return false;
  }
}

Instruction without_first(Instruction instruction) {
  require(instruction.size() != 0, "it has too few operands");
  instruction.operands = instruction.operands.subspan(1);
  return instruction;
}

// An id's list has its own decorations, and an OpGroupDecorate for each group that it is in.
template <class Test>
const Instruction* find_decoration(const std::unordered_map<Id, std::vector<Instruction>>& lists, Id id,
                                   spv::Decoration kind, Test test, bool is_group = false) {
  const auto list = lists.find(id);
  if (list == lists.end()) return nullptr;
  for (const Instruction& each : list->second) {
    if (each.op == Op::OpDecorate && each[0] == static_cast<std::uint32_t>(kind) && test(each)) return &each;
    if (each.op == Op::OpDecorate || is_group) continue;
    if (const Instruction* found = find_decoration(lists, each[0], kind, test, true)) return found;
  }
  return nullptr;
}

// Names go into logs and into the answers to queries.
void check_name(const Instruction& instruction) {
  const Op op = instruction.op;
  const bool is_linkage =
      op == Op::OpDecorate && static_cast<spv::Decoration>(instruction[1]) == spv::Decoration::LinkageAttributes;
  if (op != Op::OpExtension && op != Op::OpExtInstImport && op != Op::OpName && op != Op::OpEntryPoint && !is_linkage)
    return;
  const std::string name = instruction.text(op == Op::OpEntryPoint || is_linkage ? 2 : op == Op::OpName ? 1 : 0);
  const auto* letters = reinterpret_cast<const llvm::UTF8*>(name.data());
  require(llvm::isLegalUTF8String(&letters, letters + name.size()) != 0, "its string is not UTF-8");
}

}  // namespace

std::uint32_t Instruction::operator[](std::size_t index) const {
  require(index < size(), "it has too few operands");
  return operands[index];
}

std::string Instruction::text(std::size_t index) const {
  require(index < size(), "it has too few operands");
  const std::string_view bytes(reinterpret_cast<const char*>(&operands[index]), (size() - index) * kWordSize);
  const std::size_t end = bytes.find('\0');
  require(end != std::string_view::npos, "its string has no end");
  return std::string(bytes.substr(0, end));
}

std::string Instruction::description() const {
  const std::string name = name_in(kOpcodes, static_cast<std::uint32_t>(op), "opcode ");
  return fmt::format("{}{} at byte {:#x}", result != 0 ? fmt::format("%{} = ", result) : "", name, offset);
}

Binary::Binary(std::string_view bytes) {
  const std::vector<std::uint32_t> words = read_words(bytes);
  const unsigned major = words[1] >> 16;
  const unsigned minor = words[1] >> 8 & 0xff;
  require(major == 1 && minor <= kHighestSpirvMinorVersion, "the module is SPIR-V {}.{}, and refcl reads 1.0 to 1.{}",
          major, minor, kHighestSpirvMinorVersion);

  operands_.reserve(words.size());  // instructions point into it
  for (std::size_t index = kHeaderWords; index < words.size();) {
    const std::size_t count = words[index] >> spv::WordCountShift;
    Instruction instruction{.op = static_cast<Op>(words[index] & spv::OpCodeMask), .offset = index * kWordSize};
    try {
      require(count != 0, "its word count is 0");
      require(count <= words.size() - index, "it goes past the end of the module");
      instruction.operands = std::span(words).subspan(index + 1, count - 1);
      add(instruction, words[3]);
    } catch (const Fault& fault) {
      refuse("{}: {}", instruction.description(), fault.what());
    }
    index += count;
  }
}

void Binary::add(Instruction instruction, Id bound) {
  const auto keep_operands = [&] {
    operands_.insert(operands_.end(), instruction.operands.begin(), instruction.operands.end());
  };
  if (!instructions_.empty() && continues(instruction.op, instructions_.back().op)) {
    if (instructions_.back().op == Op::OpCompositeConstruct) instruction = without_first(without_first(instruction));
    keep_operands();
    instructions_.back().operands = std::span(operands_).last(instructions_.back().size() + instruction.size());
    return;
  }

  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(instruction.op, &has_result, &has_type);
  const auto take_id = [&] {
    const Id id = instruction[0];
    require(id != 0 && id < bound, "%{} is not between 0 and the module's bound, {}", id, bound);
    instruction = without_first(instruction);
    return id;
  };
  if (has_type) instruction.type = take_id();
  if (has_result) instruction.result = take_id();
  require(!has_result || definitions_.emplace(instruction.result, instructions_.size()).second, "%{} is defined twice",
          instruction.result);
  check_name(instruction);
  keep_operands();
  instruction.operands = std::span(operands_).last(instruction.size());
  note_annotation(instructions_.emplace_back(instruction));
}

void Binary::note_annotation(const Instruction& instruction) {
  const auto decorate = [&](Id target, const Instruction& decoration) {
    std::vector<Instruction>& list = decorations_[target];
    require(list.size() < kMaxDecorations, "%{} has more than {} decorations", target, kMaxDecorations);
    require(decoration.size() != 0, "it has too few operands");
    list.push_back(decoration);
  };
  if (instruction.op == Op::OpName) {
    names_[instruction[0]] = instruction.text(1);
  } else if (instruction.op == Op::OpDecorate) {
    decorate(instruction[0], without_first(instruction));
  } else if (instruction.op == Op::OpGroupDecorate) {
    Instruction group = instruction;
    group.operands = instruction.operands.first(std::min<std::size_t>(instruction.size(), 1));
    for (const Id target : without_first(instruction).operands) decorate(target, group);
  }
}

const Instruction* Binary::definition(Id id) const {
  const auto found = definitions_.find(id);
  return found != definitions_.end() ? &instructions_[found->second] : nullptr;
}

std::optional<Instruction> Binary::decoration(Id id, spv::Decoration kind) const {
  const Instruction* found = find_decoration(decorations_, id, kind, [](const Instruction&) { return true; });
  return found != nullptr ? std::optional(without_first(*found)) : std::nullopt;
}

bool Binary::has_attribute(Id id, spv::FunctionParameterAttribute attribute) const {
  const auto is_it = [&](const Instruction& given) { return given[1] == static_cast<std::uint32_t>(attribute); };
  return find_decoration(decorations_, id, spv::Decoration::FuncParamAttr, is_it) != nullptr;
}

std::string Binary::name(Id id) const {
  const auto found = names_.find(id);
  return found != names_.end() ? found->second : "";
}

std::map<std::uint32_t, std::size_t> Binary::specialization_sizes() const {
  std::map<std::uint32_t, std::size_t> sizes;
  for (const Instruction& constant : instructions_) {
    const std::optional<Instruction> id = decoration(constant.result, spv::Decoration::SpecId);
    const Instruction* type = definition(constant.type);
    if (!id || id->size() == 0 || type == nullptr) continue;
    sizes[(*id)[0]] = type->size() != 0 ? ((*type)[0] + 7) / 8 : 1;  // a Boolean has no width, and is set as a byte
  }
  return sizes;
}

std::string capability_name(std::uint32_t capability) { return name_in(kCapabilities, capability); }

std::string opencl_instruction_name(std::uint32_t number) { return name_in(kOpenClInstructions, number); }

}  // namespace refcl::compiler::spirv
