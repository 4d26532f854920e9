// Describes kernels: their attributes, their arguments and what they use.
#include "compiler/frontend/kernel_info.hpp"

#include <fmt/core.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "compiler/abi/launch.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/has_loop.hpp"
#include "compiler/ir/no_source.hpp"
#include "compiler/ir/spir.hpp"

namespace refcl::compiler {
namespace {

constexpr unsigned kMaxSubGroupSize = 128;
constexpr llvm::StringLiteral kUniformGroupsFlag = "refcl.uniform_groups";
constexpr llvm::StringLiteral kDebuggingFlag = "refcl.debugging";
constexpr llvm::StringLiteral kArgumentInfoAttribute = "refcl.argument_info";

template <class Node>
const Node& operand(const llvm::Function& kernel, const char* list, unsigned index) {
  const llvm::MDNode* node = kernel.getMetadata(list);
  const Node* found = nullptr;
  if (node != nullptr && index < node->getNumOperands()) found = llvm::dyn_cast_or_null<Node>(node->getOperand(index));
  if (found == nullptr) throw std::runtime_error(fmt::format("kernel '{}' lacks its {}", kernel.getName().str(), list));
  return *found;
}

const llvm::Constant& constant_operand(const llvm::Function& kernel, const char* list, unsigned index) {
  return *operand<llvm::ConstantAsMetadata>(kernel, list, index).getValue();
}

std::optional<std::array<std::size_t, 3>> sizes_attribute(const llvm::Function& kernel, const char* name) {
  if (!kernel.hasMetadata(name)) return std::nullopt;
  const auto size = [&](unsigned i) { return constant_operand(kernel, name, i).getUniqueInteger().getZExtValue(); };
  return std::array<std::size_t, 3>{size(0), size(1), size(2)};
}

std::optional<unsigned> required_sub_group_size(const llvm::Function& kernel) {
  constexpr const char* kName = "intel_reqd_sub_group_size";
  if (!kernel.hasMetadata(kName)) return std::nullopt;
  const std::uint64_t size = constant_operand(kernel, kName, 0).getUniqueInteger().getZExtValue();
  if (size == 0 || size > kMaxSubGroupSize) {
    throw std::runtime_error(fmt::format("kernel '{}' requires sub-groups of {}, and the largest have {} work-items",
                                         kernel.getName().str(), size, kMaxSubGroupSize));
  }
  return size;
}

std::optional<unsigned> required_sub_group_count(const llvm::Function& kernel) {
  if (!kernel.hasMetadata(spir::kSubGroupCount)) return std::nullopt;
  return constant_operand(kernel, spir::kSubGroupCount, 0).getUniqueInteger().getZExtValue();
}

std::string type_name(const llvm::Type& type, bool is_signed) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type))
    return type_name(*vector->getElementType(), is_signed) + std::to_string(vector->getNumElements());
  const unsigned bits = type.getScalarSizeInBits();
  if (type.isFloatingPointTy()) return bits == 16 ? "half" : bits == 32 ? "float" : "double";
  return std::string(is_signed ? "" : "u") + (bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long");
}

std::string attributes(const llvm::Function& kernel) {
  if (kernel.hasFnAttribute(kNoSourceAttribute)) return "";
  std::vector<std::string> texts;
  for (const char* name : {"reqd_work_group_size", "work_group_size_hint"})
    if (const auto sizes = sizes_attribute(kernel, name))
      texts.push_back(fmt::format("{}({},{},{})", name, (*sizes)[0], (*sizes)[1], (*sizes)[2]));
  if (const char* name = "vec_type_hint"; kernel.hasMetadata(name)) {
    const bool is_signed = !constant_operand(kernel, name, 1).isNullValue();
    texts.push_back(fmt::format("{}({})", name, type_name(*constant_operand(kernel, name, 0).getType(), is_signed)));
  }
  return llvm::join(texts, " ");
}

// "float __attribute__((ext_vector_type(4)))*" as "float4*".
std::string with_short_vector_name(llvm::StringRef type) {
  const auto [element, rest] = type.split(" __attribute__((ext_vector_type(");
  const auto [size, suffix] = rest.split(")))");
  return (element + size + suffix).str();
}

Argument::Kind argument_kind(const llvm::Argument& parameter) {
  const llvm::Type* type = parameter.getType();
  if (type->isTargetExtTy())
    return type->getTargetExtName() == "spirv.Sampler" ? Argument::Kind::sampler : Argument::Kind::image;
  switch (type->isPointerTy() ? type->getPointerAddressSpace() : spir::kPrivate) {
    case spir::kGlobal: return Argument::Kind::global_pointer;
    case spir::kConstant: return Argument::Kind::constant_pointer;
    case spir::kLocal: return Argument::Kind::local_pointer;
    default: return Argument::Kind::value;
  }
}

// `end` is where the previous argument ends.
Argument describe_argument(const llvm::Argument& parameter, std::size_t end) {
  const llvm::Function& kernel = *parameter.getParent();
  const auto text = [&](const char* list) {
    return operand<llvm::MDString>(kernel, list, parameter.getArgNo()).getString();
  };
  const llvm::StringRef qualifiers = text("kernel_arg_type_qual");
  Argument argument{
      .kind = argument_kind(parameter),
      .name = text("kernel_arg_name").str(),
      .type_name = with_short_vector_name(text("kernel_arg_type")),
      .base_type_name = with_short_vector_name(text("kernel_arg_base_type")),
      .access = llvm::StringSwitch<Argument::Access>(text("kernel_arg_access_qual"))
                    .Case("read_only", Argument::Access::read_only)
                    .Case("write_only", Argument::Access::write_only)
                    .Case("read_write", Argument::Access::read_write)
                    .Default(Argument::Access::none),
      .is_const = qualifiers.contains("const"),
      .is_restrict = qualifiers.contains("restrict"),
      .is_volatile = qualifiers.contains("volatile"),
      .size = sizeof(std::uint64_t),
  };

  llvm::Align alignment(sizeof(std::uint64_t));
  if (argument.kind == Argument::Kind::value) {
    llvm::Type* type = parameter.hasByValAttr() ? parameter.getParamByValType() : parameter.getType();
    argument.size = kernel.getDataLayout().getTypeAllocSize(type);
    alignment = parameter.getParamAlign().value_or(kernel.getDataLayout().getABITypeAlign(type));
  }
  argument.offset = llvm::alignTo(end, std::min(alignment, llvm::Align(abi::kAlignment)));
  return argument;
}

std::size_t append(std::size_t end, std::size_t size, llvm::Align alignment) {
  return llvm::SaturatingAdd(std::max<std::size_t>(end, llvm::alignTo(end, alignment)), size);
}

constexpr std::size_t kUnbounded = std::numeric_limits<std::size_t>::max();

// Whether a function that the program does not define tells of, or works with, a work-group or a sub-group.
bool shows_the_group(const llvm::Function& declaration) {
  const builtins::Builtin* builtin = builtins::find(declaration.getName());
  return builtin != nullptr && builtin->scope != builtins::Scope::work_item;
}

std::size_t steps_of_built_in(const llvm::CallBase& call) {
  constexpr std::size_t kBytesInAStep = 16;
  constexpr std::size_t kStepsForAComponent = 32;
  if (const auto* bytes = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
    const auto* length = llvm::dyn_cast<llvm::ConstantInt>(bytes->getLength());
    return length != nullptr ? length->getZExtValue() / kBytesInAStep : kUnbounded;
  }
  if (call.getCalledFunction()->isIntrinsic()) return 0;
  if (const builtins::Builtin* builtin = builtins::find(call.getCalledFunction()->getName())) {
    using builtins::Kind;
    if (builtin->kind == Kind::print || builtin->kind == Kind::async_copy) return kUnbounded;
    if (builtin->kind == Kind::query || builtin->kind == Kind::image_query) return 0;
  }
  return kStepsForAComponent * spir::component_count(*call.getType());
}

// Private variables that are used by name become registers.
bool costs_nothing(const llvm::Instruction& instruction) {
  const llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
  return llvm::isa<llvm::AllocaInst>(address != nullptr ? address : &instruction) || instruction.isLifetimeStartOrEnd();
}

// What a call of a function needs and does, with all that it calls.
struct Use {
  std::size_t private_size = 0;
  llvm::SetVector<const llvm::GlobalVariable*> variables;
  bool calls_group_function = false;
  std::size_t steps = 0;
  unsigned loop_depth = 0;

  // Those that Clang made, for strings and initializers, do not count.
  std::size_t size_of_variables(spir::AddressSpace space) const {
    std::size_t size = 0;
    for (const llvm::GlobalVariable* variable : variables) {
      if (variable->getAddressSpace() != space || variable->hasPrivateLinkage()) continue;
      size = append(size, variable->getDataLayout().getTypeAllocSize(variable->getValueType()),
                    variable->getAlign().valueOrOne());
    }
    return size;
  }

  void add_variables_in(const llvm::User& user) {
    for (const llvm::Value* value : user.operand_values()) {
      if (llvm::isa<llvm::ConstantExpr>(value)) add_variables_in(*llvm::cast<llvm::User>(value));
      if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(value)) variables.insert(variable);
    }
  }
};

class Uses {
 public:
  // Valid until the next call.
  const Use& of(const llvm::Function& function) {
    if (const auto known = uses_.find(&function); known != uses_.end()) return known->second;
    Use use{.calls_group_function = function.isDeclaration() && shows_the_group(function),
            .steps = !function.isDeclaration() && has_loop(function) ? kUnbounded : 0};
    llvm::CycleInfo loops;
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the analysis changes nothing
    if (use.steps == kUnbounded) loops.compute(const_cast<llvm::Function&>(function));
    std::size_t deepest_call = 0;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const unsigned depth = loops.getCycleDepth(instruction.getParent());
      use.loop_depth = std::max(use.loop_depth, depth);
      use.add_variables_in(instruction);
      if (!costs_nothing(instruction)) use.steps = llvm::SaturatingAdd(use.steps, std::size_t{1});
      if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
        if (const auto size = variable->getAllocationSize(function.getDataLayout()))
          use.private_size = append(use.private_size, *size, variable->getAlign());
      } else if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
        const Use& callee = of(*call->getCalledFunction());
        deepest_call = std::max(deepest_call, callee.private_size);
        use.loop_depth = std::max(use.loop_depth, depth + callee.loop_depth);
        use.variables.insert_range(callee.variables);
        use.calls_group_function |= callee.calls_group_function;
        use.steps = llvm::SaturatingAdd(
            use.steps, call->getCalledFunction()->isDeclaration() ? steps_of_built_in(*call) : callee.steps);
      }
    }
    use.private_size = llvm::SaturatingAdd(use.private_size, deepest_call);
    return uses_[&function] = std::move(use);
  }

 private:
  llvm::DenseMap<const llvm::Function*, Use> uses_;
};

}  // namespace

void require_uniform_groups(llvm::Module& ir) { ir.setModuleFlag(llvm::Module::Max, kUniformGroupsFlag, 1); }

void request_debugging(llvm::Module& ir) { ir.setModuleFlag(llvm::Module::Max, kDebuggingFlag, 1); }

void show_argument_info(llvm::Module& ir) {
  for (llvm::Function& function : ir)
    if (spir::is_kernel(function)) function.addFnAttr(kArgumentInfoAttribute);
}

void hide_attributes(llvm::Module& ir) {
  for (llvm::Function& function : ir)
    if (spir::is_kernel(function)) function.addFnAttr(kNoSourceAttribute);
}

std::vector<Kernel> describe_kernels(const llvm::Module& ir) {
  std::vector<Kernel> kernels;
  Uses uses;
  for (const llvm::Function& function : ir) {
    if (!spir::is_kernel(function)) continue;
    const Use& use = uses.of(function);
    Kernel& kernel = kernels.emplace_back(Kernel{
        .name = function.getName().str(),
        .attributes = attributes(function),
        .required_group_size = sizes_attribute(function, "reqd_work_group_size"),
        .required_sub_group_size = required_sub_group_size(function),
        .required_sub_group_count = required_sub_group_count(function),
        .needs_uniform_groups = ir.getModuleFlag(kUniformGroupsFlag) != nullptr,
        .shows_argument_info = function.hasFnAttribute(kArgumentInfoAttribute),
        .local_size = use.size_of_variables(spir::kLocal),
        .private_size = use.private_size,
        .constant_size = use.size_of_variables(spir::kConstant),
        .requests_debugging = ir.getModuleFlag(kDebuggingFlag) != nullptr,
        .max_steps = use.steps != kUnbounded ? std::optional(use.steps) : std::nullopt,
        .loop_depth = use.loop_depth,
    });
    for (const llvm::Argument& parameter : function.args()) {
      const Argument& argument = kernel.arguments.emplace_back(describe_argument(parameter, kernel.arguments_size));
      kernel.arguments_size = argument.offset + argument.size;
    }
    kernel.sees_its_group = use.calls_group_function || kernel.local_size != 0 || kernel.required_group_size ||
                            kernel.required_sub_group_count ||
                            std::ranges::count(kernel.arguments, Argument::Kind::local_pointer, &Argument::kind) != 0;
  }
  return kernels;
}

std::size_t global_variables_size(const llvm::Module& ir) {
  std::size_t size = 0;
  for (const llvm::GlobalVariable& variable : ir.globals())
    if (spir::is_program_variable(variable)) size += ir.getDataLayout().getTypeAllocSize(variable.getValueType());
  return size;
}

}  // namespace refcl::compiler
