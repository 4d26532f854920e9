// Type declarations. Each type is laid out as its counterpart in OpenCL C.
#include "compiler/spirv/reader.hpp"

namespace refcl::compiler::spirv {
namespace {

constexpr unsigned kMaxIntegerWidth = 128;
constexpr std::uint64_t kMaxTypeSize = std::uint64_t{1} << 40;
constexpr std::uint64_t kMaxParts = 200'000;  // many passes walk a type as a tree

Type same_in_memory(llvm::Type* type) { return {.value = type, .memory = type}; }

spir::AddressSpace address_space(std::uint32_t storage_class) {
  switch (static_cast<spv::StorageClass>(storage_class)) {
    case spv::StorageClass::Input:
    case spv::StorageClass::Function: return spir::kPrivate;
    case spv::StorageClass::CrossWorkgroup: return spir::kGlobal;
    case spv::StorageClass::UniformConstant: return spir::kConstant;
    case spv::StorageClass::Workgroup: return spir::kLocal;
    case spv::StorageClass::Generic: return spir::kGeneric;
    default: refuse("OpenCL has no storage class {}", storage_class);
  }
}

Type integer_type(Reader& reader, unsigned width) {
  require(width >= 2 && width <= kMaxIntegerWidth, "an integer must have from 2 to {} bits", kMaxIntegerWidth);
  return {.value = reader.builder.getIntNTy(width), .memory = reader.builder.getIntNTy(llvm::alignTo(width, 8))};
}

Type real_type(Reader& reader, unsigned width) {
  require(reader.current->size() == 1, "refcl has only the floating-point encodings of IEEE 754");
  if (width == 16) return same_in_memory(reader.builder.getHalfTy());
  if (width == 32) return same_in_memory(reader.builder.getFloatTy());
  require(width == 64, "a floating-point type must have 16, 32 or 64 bits");
  require(llvm::is_contained(reader.request.device.extensions, "cl_khr_fp64"), "the device has no double precision");
  return same_in_memory(reader.builder.getDoubleTy());
}

Type vector_type(const Type& component, unsigned count) {
  require(component.value->isIntegerTy() || component.value->isFloatingPointTy(), "its component is not a scalar");
  require(llvm::is_contained({1U, 8U, 16U, 32U, 64U}, component.value->getScalarSizeInBits()),
          "its component is not of a size that OpenCL has");
  require(llvm::is_contained({2U, 3U, 4U, 8U, 16U}, count), "a vector must have 2, 3, 4, 8 or 16 components");
  return {.value = llvm::FixedVectorType::get(component.value, count),
          .memory = llvm::FixedVectorType::get(component.memory, count)};
}

Type array_type(Reader& reader, const Type& element, std::uint64_t length) {
  require(length <= kMaxTypeSize / std::max<std::uint64_t>(reader.size_of(element), 1),
          "a type may have at most {} bytes", kMaxTypeSize);
  Type array = same_in_memory(llvm::ArrayType::get(element.memory, length));
  array.parts += element.parts;
  return array;
}

Type structure_type(Reader& reader) {
  llvm::SmallVector<llvm::Type*> members;
  std::uint64_t parts = 1;
  std::uint64_t size = 0;
  for (const Id id : reader.current->operands) {
    const Type& member = reader.sized_type(id);
    members.push_back(member.memory);
    parts += member.parts;
    size += reader.size_of(member);
    require(size <= kMaxTypeSize, "a type may have at most {} bytes", kMaxTypeSize);
  }
  Type structure = same_in_memory(
      llvm::StructType::get(reader.module.getContext(), members, reader.is_decorated(spv::Decoration::CPacked)));
  structure.parts = parts;
  return structure;
}

// As Clang does, it passes an aggregate by its address, and returns one through a first parameter.
Type function_type(Reader& reader) {
  llvm::Type* address = reader.builder.getPtrTy();
  llvm::Type* result = reader.type(reader.word(0)).value;
  require(result->isVoidTy() || result->isSized(), "its return type has no size");
  llvm::SmallVector<llvm::Type*> parameters;
  if (result->isAggregateType()) {
    parameters.push_back(address);
    result = reader.builder.getVoidTy();
  }
  for (const Id id : reader.current->operands.subspan(1)) {
    const Type& parameter = reader.sized_type(id);
    parameters.push_back(parameter.is_aggregate() ? address : parameter.value);
  }
  return same_in_memory(llvm::FunctionType::get(result, parameters, false));
}

Type handle_type(Reader& reader, llvm::StringRef name, llvm::ArrayRef<llvm::Type*> types = {},
                 llvm::ArrayRef<unsigned> numbers = {}) {
  return {.value = llvm::TargetExtType::get(reader.module.getContext(), name, types, numbers),
          .memory = reader.builder.getPtrTy(spir::kGlobal)};
}

Type image_type(Reader& reader) {
  const Instruction& image = *reader.current;
  const unsigned depth = image_name(image).ends_with("depth") ? 1 : 0;
  return handle_type(reader, "spirv.Image", reader.builder.getVoidTy(),
                     {image[1], depth, image[3], 0, 0, 0, static_cast<unsigned>(image_access(image))});
}

Type sampled_image_type(Reader& reader) {
  const Type& image = reader.type(reader.word(0));
  require(image.definition->op == Op::OpTypeImage, "%{} is not an image type", reader.word(0));
  return same_in_memory(llvm::StructType::get(image.memory, image.memory));
}

std::optional<Type> translate(Reader& reader) {
  llvm::IRBuilder<>& builder = reader.builder;
  switch (reader.current->op) {
    case Op::OpTypeVoid: return same_in_memory(builder.getVoidTy());
    case Op::OpTypeBool: return Type{.value = builder.getInt1Ty(), .memory = builder.getInt8Ty()};
    case Op::OpTypeInt: return integer_type(reader, reader.word(0));
    case Op::OpTypeFloat: return real_type(reader, reader.word(0));
    case Op::OpTypeVector: return vector_type(reader.type(reader.word(0)), reader.word(1));
    case Op::OpTypeArray: return array_type(reader, reader.sized_type(reader.word(0)), reader.constant(reader.word(1)));
    case Op::OpTypeStruct: return structure_type(reader);
    case Op::OpTypeOpaque: return same_in_memory(llvm::StructType::create(builder.getContext()));
    case Op::OpTypePointer: return same_in_memory(builder.getPtrTy(address_space(reader.word(0))));
    case Op::OpTypeFunction: return function_type(reader);
    case Op::OpTypeImage: return image_type(reader);
    case Op::OpTypeSampledImage: return sampled_image_type(reader);
    case Op::OpTypeSampler: return handle_type(reader, "spirv.Sampler");
    case Op::OpTypeEvent: return handle_type(reader, "spirv.Event");
    default: return std::nullopt;
  }
}

}  // namespace

bool read_type(Reader& reader) {
  const Instruction* definition = reader.current;
  if (definition->op == Op::OpTypeForwardPointer) {
    definition = reader.binary.definition(reader.word(0));
    require(definition != nullptr && definition->op == Op::OpTypePointer, "%{} is not a pointer type", reader.word(0));
    reader.current = definition;
  }
  std::optional<Type> type = translate(reader);
  if (!type) return false;
  require(type->parts <= kMaxParts, "a type may be made of at most {} others", kMaxParts);
  type->definition = definition;
  reader.types.emplace(definition->result, *type);
  return true;
}

std::uint64_t part_count(const Type& composite) {
  switch (composite.definition->op) {
    case Op::OpTypeStruct: return composite.definition->size();
    case Op::OpTypeArray: return composite.value->getArrayNumElements();
    case Op::OpTypeVector: return spir::component_count(*composite.value);
    default: refuse("%{} is not a structure, an array or a vector", composite.definition->result);
  }
}

const Type& part_of(const Reader& reader, const Type& composite, std::uint64_t index) {
  const Instruction& definition = *composite.definition;
  require(index < part_count(composite), "type %{} has no part {}", definition.result, index);
  return reader.type(definition[definition.op == Op::OpTypeStruct ? index : 0]);
}

}  // namespace refcl::compiler::spirv
