// Takes a module's sections in order (SPIR-V, "Logical Layout of a Module").
#include "compiler/spirv/read.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/Triple.h>

#include "compiler/spirv/assertions.hpp"
#include "compiler/spirv/functions.hpp"
#include "support/spirv_environment.hpp"

namespace refcl::compiler::spirv {
namespace {

SpirvEnvironment environment_of(const Device& device) {
  const auto has = [&](std::string_view name) {
    return llvm::is_contained(device.extensions, name) || llvm::is_contained(device.features, name);
  };
  return spirv_environment(has, SpirvSupport::partial);
}

// Names all that is missing at once. An extension's name also explains a capability that is newer than refcl.
void check_requirements(Reader& reader, const SpirvEnvironment& environment) {
  constexpr std::size_t kMostNamed = 16;
  std::vector<std::string> missing;
  const Instruction* first = nullptr;
  for (const Instruction& instruction : reader.binary.instructions()) {
    reader.current = &instruction;
    if (instruction.op == Op::OpCapability && !llvm::is_contained(environment.capabilities, instruction[0]))
      missing.push_back("the capability " + capability_name(instruction[0]));
    if (instruction.op == Op::OpExtension && !llvm::is_contained(environment.extensions, instruction.text(0)))
      missing.push_back("the extension " + instruction.text(0));
    if (first == nullptr && !missing.empty()) first = &instruction;
    if (missing.size() == kMostNamed) break;
  }
  reader.current = first;
  require(missing.empty(), "the device does not support {}", llvm::join(missing, ", or "));
}

InstructionSet instruction_set(const std::string& name, const SpirvEnvironment& environment) {
  if (name == "NonSemantic.Shader.DebugInfo.100") return InstructionSet::debug_100;
  if (name == "NonSemantic.Shader.DebugInfo.200") return InstructionSet::debug_200;
  if (name.starts_with("NonSemantic.")) return InstructionSet::non_semantic;
  require(llvm::is_contained(environment.instruction_sets, name), "the device does not support the instruction set {}",
          name);
  return name == "OpenCL.std" ? InstructionSet::opencl : InstructionSet::debug_literals;
}

void check_memory_model(const Instruction& model) {
  require(static_cast<spv::AddressingModel>(model[0]) == spv::AddressingModel::Physical64,
          "the addressing model must be Physical64, as the device has addresses of 64 bits");
  require(static_cast<spv::MemoryModel>(model[1]) == spv::MemoryModel::OpenCL, "the memory model must be OpenCL");
}

void read_declaration(Reader& reader, const SpirvEnvironment& environment) {
  const Instruction& instruction = *reader.current;
  switch (instruction.op) {
    case Op::OpExtInstImport:
      reader.instruction_sets[instruction.result] = instruction_set(instruction.text(0), environment);
      return;
    case Op::OpMemoryModel: return check_memory_model(instruction);
    case Op::OpVariable: return read_variable(reader);
    case Op::OpSource:
      reader.is_from_opencl_c |= static_cast<spv::SourceLanguage>(instruction[0]) == spv::SourceLanguage::OpenCL_C;
      return;
    case Op::OpString: instruction.text(0); return;
    // These are looked up where they matter.
    case Op::OpCapability:
    case Op::OpExtension:
    case Op::OpEntryPoint:
    case Op::OpExecutionMode:
    case Op::OpExecutionModeId:
    case Op::OpSourceContinued:
    case Op::OpSourceExtension:
    case Op::OpModuleProcessed:
    case Op::OpName:
    case Op::OpMemberName:
    case Op::OpDecorate:
    case Op::OpDecorateId:
    case Op::OpDecorateString:
    case Op::OpMemberDecorate:
    case Op::OpMemberDecorateString:
    case Op::OpDecorationGroup:
    case Op::OpGroupDecorate:
    case Op::OpGroupMemberDecorate: return;
    default:
      require(is_annotation(reader) || read_type(reader) || read_constant(reader),
              "refcl does not support this instruction outside a function");
  }
}

std::vector<SourceFile> read_module(Reader& reader) {
  const SpirvEnvironment environment = environment_of(reader.request.device);
  check_requirements(reader, environment);
  std::span<const Instruction> rest = reader.binary.instructions();
  require(std::ranges::count(rest, Op::OpMemoryModel, &Instruction::op) == 1, "the module must have one OpMemoryModel");
  for (; !rest.empty() && rest.front().op != Op::OpFunction; rest = rest.subspan(1)) {
    reader.current = &rest.front();
    read_declaration(reader, environment);
  }
  DebugInfo debug(reader);
  read_functions(reader, debug, rest);
  add_kernels(reader);
  reader.current = nullptr;
  remove_builtin_variables(reader);
  name_internal_symbols(reader);
  return debug.finish();
}

}  // namespace

Translation read(llvm::LLVMContext& context, const Request& request) {
  const Binary binary(request.program.bytes);
  auto module = std::make_unique<llvm::Module>("program", context);
  module->setTargetTriple(llvm::Triple("spir64"));
  module->setDataLayout(module->getTargetTriple().computeDataLayout());
  Reader reader(binary, request, *module);
  try {
    std::vector<SourceFile> sources = read_module(reader);
    report_failed_assertions(*module);
    return {std::move(module), std::move(sources)};
  } catch (const Fault& fault) {
    if (reader.current == nullptr) throw;
    refuse("{}: {}", reader.current->description(), fault.what());
  }
}

}  // namespace refcl::compiler::spirv
