// A SPIR-V module as a list of instructions (SPIR-V, "Physical Layout of a SPIR-V Module and Instruction").
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

namespace refcl::compiler::spirv {

using Id = std::uint32_t;
using spv::Op;

// Why a module cannot be read. Whoever catches it adds the instruction that was being read.
class Fault : public std::runtime_error {
  using runtime_error::runtime_error;
};

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> reason, Arguments&&... arguments) {
  throw Fault(fmt::format(reason, std::forward<Arguments>(arguments)...));
}

template <class... Arguments>
void require(bool condition, fmt::format_string<Arguments...> reason, Arguments&&... arguments) {
  if (!condition) refuse(reason, std::forward<Arguments>(arguments)...);
}

struct Instruction {
  Op op = Op::OpNop;
  Id type = 0;                              // of its result, or 0
  Id result = 0;                            // or 0
  std::size_t offset = 0;                   // in bytes, from the start of the module
  std::span<const std::uint32_t> operands;  // the words after the result

  std::size_t size() const { return operands.size(); }

  // These throw Fault if the instruction ends too soon.
  std::uint32_t operator[](std::size_t index) const;
  std::string text(std::size_t index) const;

  // The place and the name, to start a message with.
  std::string description() const;
};

// The number of operands that a string takes.
inline std::size_t words_of(std::string_view text) { return text.size() / 4 + 1; }

class Binary {
 public:
  // Checks the header, the length of each instruction and that ids are defined once. Throws Fault.
  explicit Binary(std::string_view bytes);
  Binary(const Binary&) = delete;
  Binary& operator=(const Binary&) = delete;

  // An instruction that continues another is joined to it.
  std::span<const Instruction> instructions() const { return instructions_; }

  // Null if there is none.
  const Instruction* definition(Id id) const;

  // The operands after the decoration, if the id has it, directly or through a group.
  std::optional<Instruction> decoration(Id id, spv::Decoration kind) const;
  bool has_attribute(Id id, spv::FunctionParameterAttribute attribute) const;

  // That of OpName; empty if there is none.
  std::string name(Id id) const;

  // The size in bytes of each specialization constant, by its SpecId.
  std::map<std::uint32_t, std::size_t> specialization_sizes() const;

 private:
  void add(Instruction instruction, Id bound);
  void note_annotation(const Instruction& instruction);

  std::vector<std::uint32_t> operands_;
  std::vector<Instruction> instructions_;
  std::unordered_map<Id, std::size_t> definitions_;
  std::unordered_map<Id, std::vector<Instruction>> decorations_;
  std::unordered_map<Id, std::string> names_;
};

// Each gives the number if it knows no name.
std::string capability_name(std::uint32_t capability);
std::string opencl_instruction_name(std::uint32_t number);

}  // namespace refcl::compiler::spirv
