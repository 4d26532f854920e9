// Entry points and their execution modes, as the kernels and the metadata that Clang would make.
#include <llvm/ADT/MapVector.h>

#include "compiler/spirv/builtin_calls.hpp"
#include "compiler/spirv/source_parameters.hpp"

namespace refcl::compiler::spirv {
namespace {

using spv::ExecutionMode;

// SPIR-V's integers have no sign, so all are named as signed.
std::string argument_type_name(const Reader& reader, const Type& type, bool follows_pointer = true) {
  const Instruction& definition = *type.definition;
  switch (definition.op) {
    case Op::OpTypeInt:
    case Op::OpTypeFloat:
    case Op::OpTypeVector: return type_name(*type.memory, Sign::signed_integers);
    case Op::OpTypeImage: return image_name(definition) + "_t";
    case Op::OpTypeSampler: return "sampler_t";
    case Op::OpTypePointer:
      return (follows_pointer ? argument_type_name(reader, reader.pointee(type), false) : "void") + '*';
    case Op::OpTypeStruct:
    case Op::OpTypeOpaque: {
      const std::string name = reader.binary.name(definition.result);
      return "struct " + (name.empty() ? fmt::format("%{}", definition.result) : name.substr(name.find('.') + 1));
    }
    default: return "void";
  }
}

void check_argument(const Type& type, const llvm::Argument& parameter) {
  const Op op = type.definition->op;
  const bool is_passed = op == Op::OpTypePointer ? parameter.hasByValAttr() || !spir::may_be_private(*type.value)
                                                 : op != Op::OpTypeEvent && op != Op::OpTypeSampledImage &&
                                                       (type.value == type.memory || type.value->isTargetExtTy());
  require(is_passed, "argument {} has a type that the host cannot pass", parameter.getArgNo());
}

void describe_arguments(const Reader& reader, llvm::Function& kernel, const Instruction& function) {
  using Attribute = spv::FunctionParameterAttribute;
  const Binary& binary = reader.binary;
  llvm::LLVMContext& context = kernel.getContext();
  llvm::MapVector<llvm::StringRef, llvm::SmallVector<llvm::Metadata*>> lists;
  const auto add = [&](llvm::StringRef list, llvm::StringRef text) {
    lists[list].push_back(llvm::MDString::get(context, text));
  };
  const Instruction* definition = &function;
  const std::vector<SourceParameter> in_source = source_parameters(reader, function);
  for (const llvm::Argument& parameter : kernel.args()) {
    while ((++definition)->op != Op::OpFunctionParameter) {
    }
    const Id id = definition->result;
    const Type& declared = reader.type(definition->type);
    check_argument(declared, parameter);
    const bool is_pointer = declared.value->isPointerTy() && !parameter.hasByValAttr();
    const Type& type = declared.value->isPointerTy() && !is_pointer ? reader.pointee(declared) : declared;
    const SourceParameter& source = in_source[parameter.getArgNo()];
    const std::string given = source.name.empty() ? binary.name(id) : source.name;
    llvm::StringRef name = given;
    name.consume_front("_arg_");  // which DPC++ puts before the name of what a lambda captures
    add("kernel_arg_name", name.empty() ? fmt::format("arg{}", parameter.getArgNo()) : name.str());
    std::string type_name = argument_type_name(reader, type);
    if (is_pointer && type_name == "char*") type_name = pointer_type_by_use(parameter);
    if (is_pointer && !source.pointer_type.empty()) type_name = source.pointer_type;
    add("kernel_arg_type", type_name);
    add("kernel_arg_base_type", type_name);
    constexpr std::array kAccesses = {"read_only", "write_only", "read_write"};
    const bool is_image = type.definition->op == Op::OpTypeImage;
    add("kernel_arg_access_qual", is_image ? kAccesses[static_cast<int>(image_access(*type.definition))] : "none");
    const bool is_const = is_pointer && (binary.has_attribute(id, Attribute::NoWrite) ||
                                         declared.value->getPointerAddressSpace() == spir::kConstant);
    add("kernel_arg_type_qual",
        fmt::format("{} {} {}", is_const ? "const" : "", is_pointer && parameter.hasNoAliasAttr() ? "restrict" : "",
                    binary.decoration(id, spv::Decoration::Volatile) ? "volatile" : ""));
  }
  for (const auto& [name, list] : lists) kernel.setMetadata(name, llvm::MDNode::get(context, list));
}

// The numbers follow the entry point and the mode.
void set_numbers(Reader& reader, llvm::Function& kernel, const char* name, unsigned count) {
  llvm::SmallVector<llvm::Metadata*> numbers;
  for (unsigned index = 2; index < 2 + count; ++index) {
    const bool is_id = reader.current->op == Op::OpExecutionModeId;
    const std::uint64_t number = is_id ? reader.constant(reader.word(index)) : reader.word(index);
    require(number != 0 && number <= INT32_MAX, "a size must be from 1 to {}", INT32_MAX);
    numbers.push_back(llvm::ConstantAsMetadata::get(reader.builder.getInt32(number)));
  }
  kernel.setMetadata(name, llvm::MDNode::get(kernel.getContext(), numbers));
}

void set_mode(Reader& reader, llvm::Function& kernel) {
  switch (static_cast<ExecutionMode>(reader.word(1))) {
    case ExecutionMode::LocalSize:
    case ExecutionMode::LocalSizeId: return set_numbers(reader, kernel, "reqd_work_group_size", 3);
    case ExecutionMode::LocalSizeHint:
    case ExecutionMode::LocalSizeHintId:
    case ExecutionMode::VecTypeHint: return;
    case ExecutionMode::SubgroupSize: return set_numbers(reader, kernel, "intel_reqd_sub_group_size", 1);
    case ExecutionMode::ContractionOff: return kernel.addFnAttr(spir::kNoContraction);
    case ExecutionMode::Initializer:
    case ExecutionMode::Finalizer: refuse("the device has no constructors or destructors at program scope");
    case ExecutionMode::SubgroupsPerWorkgroup:
    case ExecutionMode::SubgroupsPerWorkgroupId: return set_numbers(reader, kernel, spir::kSubGroupCount, 1);
    default: refuse("refcl does not support execution mode {}", reader.word(1));
  }
}

llvm::Function& make_stub(llvm::Function& body) {
  auto* stub = llvm::Function::Create(body.getFunctionType(), llvm::GlobalValue::InternalLinkage, "", body.getParent());
  stub->setAttributes(body.getAttributes());
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(body.getContext(), "", stub));
  const llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(stub->args()));
  llvm::CallInst* call = builder.CreateCall(&body, arguments);
  call->setCallingConv(body.getCallingConv());
  call->setAttributes(body.getAttributes().removeFnAttributes(body.getContext()));
  builder.CreateRetVoid();
  return *stub;
}

// The function itself is the kernel, unless it has some other part to play.
llvm::Function& add_kernel(Reader& reader, bool is_only_entry) {
  require(static_cast<spv::ExecutionModel>(reader.word(0)) == spv::ExecutionModel::Kernel,
          "its execution model is not Kernel");
  const auto found = reader.functions.find(reader.word(1));
  require(found != reader.functions.end() && !found->second->isDeclaration(), "%{} is not a function with a body",
          reader.word(1));
  const Instruction& definition = *reader.binary.definition(reader.word(1));
  require(reader.type(definition.type).value->isVoidTy(), "a kernel must return void");
  llvm::Function& body = *found->second;
  const std::string name = reader.current->text(2);
  const bool is_free = is_only_entry && body.use_empty() && (!body.hasName() || body.getName() == name);
  llvm::Function& kernel = is_free ? body : make_stub(body);
  name_kernel(kernel, name);
  kernel.setCallingConv(llvm::CallingConv::SPIR_KERNEL);
  describe_arguments(reader, kernel, definition);
  return kernel;
}

// The mode holds for all that a kernel calls. A function that some other kernel calls too is left free.
void spread_contraction(llvm::Module& module, const std::multimap<Id, llvm::Function*>& kernels) {
  llvm::SmallVector<llvm::Function*> pending;
  for (const auto& [id, kernel] : kernels) {
    if (!kernel->hasFnAttribute(spir::kNoContraction)) pending.push_back(kernel);
  }
  if (pending.size() == kernels.size()) return;
  llvm::SmallPtrSet<llvm::Function*, 32> may_contract(pending.begin(), pending.end());
  while (!pending.empty()) {
    for (llvm::BasicBlock& block : *pending.pop_back_val()) {
      for (llvm::Instruction& instruction : block) {
        const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        if (call != nullptr && may_contract.insert(call->getCalledFunction()).second)
          pending.push_back(call->getCalledFunction());
      }
    }
  }
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() && !may_contract.contains(&function)) function.addFnAttr(spir::kNoContraction);
  }
}

}  // namespace

void add_kernels(Reader& reader) {
  std::unordered_map<Id, unsigned> entry_counts;
  for (const Instruction& instruction : reader.binary.instructions()) {
    reader.current = &instruction;
    if (instruction.op == Op::OpEntryPoint) ++entry_counts[instruction[1]];
  }
  std::multimap<Id, llvm::Function*> kernels;
  for (const Instruction& instruction : reader.binary.instructions()) {
    reader.current = &instruction;
    if (instruction.op == Op::OpEntryPoint)
      kernels.emplace(instruction[1], &add_kernel(reader, entry_counts[instruction[1]] == 1));
    if (instruction.op != Op::OpExecutionMode && instruction.op != Op::OpExecutionModeId) continue;
    const auto [first, end] = kernels.equal_range(instruction[0]);
    require(first != end, "%{} is not an entry point", instruction[0]);
    for (const auto& [id, kernel] : llvm::make_range(first, end)) set_mode(reader, *kernel);
  }
  spread_contraction(reader.module, kernels);
}

}  // namespace refcl::compiler::spirv
