// Image instructions.
#include <CL/cl.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/spirv/builtin_calls.hpp"

namespace refcl::compiler::spirv {
namespace {

using Operands = spv::ImageOperandsMask;

// The operands of OpTypeImage.
constexpr unsigned kDim = 1;
constexpr unsigned kDepth = 2;
constexpr unsigned kArrayed = 3;
constexpr unsigned kMultisampled = 4;
constexpr unsigned kAccess = 7;

constexpr unsigned kColorComponents = 4;

struct SampledImage {
  Value image;
  llvm::Value* sampler;
};

llvm::Type* sampler_type(llvm::LLVMContext& context) { return llvm::TargetExtType::get(context, "spirv.Sampler"); }

llvm::Value* sampler_address(Reader& reader, const Type& sampled_image, llvm::Value* address) {
  return reader.builder.CreateStructGEP(sampled_image.memory, address, 1);
}

llvm::Value* make_sampled_image(Reader& reader) {
  const Type& type = reader.result_type();
  require(type.definition->op == Op::OpTypeSampledImage, "its result type is not a sampled image's");
  const Value sampler = reader.operand(1);
  require(sampler.type->definition->op == Op::OpTypeSampler, "%{} is not a sampler", reader.word(1));
  llvm::Value* pair = reader.add_variable(type.memory);
  reader.store(reader.operand(0, reader.type((*type.definition)[0])), pair);
  reader.store(sampler, sampler_address(reader, type, pair));
  return pair;
}

// The first operand.
SampledImage sampled_image(Reader& reader) {
  const Value pair = reader.operand(0);
  require(pair.type->definition->op == Op::OpTypeSampledImage, "%{} is not a sampled image", reader.word(0));
  const Instruction& definition = *reader.binary.definition(reader.word(0));
  if (definition.op == Op::OpSampledImage) return {reader.value(definition[0]), reader.value(definition[1]).ir};
  llvm::Value* address = reader.address_of(pair);
  const Type& image = reader.type((*pair.type->definition)[0]);
  return {{reader.load(image, address), &image},
          reader.builder.CreateLoad(sampler_type(reader.module.getContext()),
                                    sampler_address(reader, *pair.type, address))};
}

// OpenCL C has four coordinates where three count.
Parameter coordinates(Reader& reader) {
  llvm::Value* value = reader.plain(1);
  if (spir::component_count(*value->getType()) == 3)
    value = reader.builder.CreateShuffleVector(value, llvm::Constant::getNullValue(value->getType()), {0, 1, 2, 3});
  return by_value(value, Sign::signed_integers);
}

// Reads the image operands at `index`. Returns the sign of the texel, if they give it.
std::optional<Sign> read_operands(Reader& reader, unsigned index) {
  if (index >= reader.current->size()) return std::nullopt;
  const auto has = [&](Operands bit) { return (reader.word(index) & static_cast<unsigned>(bit)) != 0; };
  constexpr auto kKnown = static_cast<unsigned>(Operands::Lod) | static_cast<unsigned>(Operands::SignExtend) |
                          static_cast<unsigned>(Operands::ZeroExtend);
  require((reader.word(index) & ~kKnown) == 0, "OpenCL does not allow the image operands {:#x}", reader.word(index));
  if (has(Operands::Lod)) {
    const auto* level = llvm::dyn_cast<llvm::Constant>(reader.plain(index + 1));
    require(level != nullptr && level->isZeroValue(), "its level of detail must be 0, as the device has no mipmaps");
  }
  if (has(Operands::SignExtend)) return Sign::signed_integers;
  return has(Operands::ZeroExtend) ? std::optional(Sign::unsigned_integers) : std::nullopt;
}

// `access` makes the call, given the suffix of the function and the sign of the texel.
llvm::Value* access_texel(Reader& reader, const Value& image, llvm::Type* texel, std::optional<Sign> sign,
                          llvm::function_ref<llvm::CallInst*(const char*, Sign)> access) {
  llvm::IRBuilder<>& builder = reader.builder;
  if (texel->isFPOrFPVectorTy()) return access(texel->getScalarType()->isHalfTy() ? "h" : "f", Sign::signed_integers);
  if (sign) return access(sign == Sign::signed_integers ? "i" : "ui", *sign);
  llvm::Value* channel = call(reader, "get_image_channel_data_type", image_parameter(image));
  llvm::Value* is_signed = builder.CreateICmpULE(builder.CreateSub(channel, builder.getInt32(CL_SIGNED_INT8)),
                                                 builder.getInt32(CL_SIGNED_INT32 - CL_SIGNED_INT8));
  return reader.image_choices
      .emplace_back(ImageChoice{is_signed, access("i", Sign::signed_integers), access("ui", Sign::unsigned_integers)})
      .unsigned_call;
}

llvm::Value* read_texel(Reader& reader, const Value& image, llvm::Value* sampler) {
  llvm::SmallVector<Parameter, 3> parameters = {image_parameter(image)};
  if (sampler != nullptr) parameters.push_back(named(sampler, "ocl_sampler"));
  parameters.push_back(coordinates(reader));
  llvm::Type* type = reader.result();
  llvm::Value* texel = access_texel(reader, image, type, read_operands(reader, 2), [&](const char* suffix, Sign) {
    return call(reader, llvm::Twine("read_image") + suffix, parameters);
  });
  // Compilers differ on whether a depth is a scalar, or the first component of a colour.
  if (texel->getType()->isVectorTy() == type->isVectorTy()) return texel;
  if (type->isVectorTy()) return reader.builder.CreateVectorSplat(kColorComponents, texel);
  return reader.builder.CreateExtractElement(texel, std::uint64_t{0});
}

llvm::Value* write_texel(Reader& reader) {
  const Value image = reader.operand(0);
  const Parameter target = image_parameter(image);
  const Parameter place = coordinates(reader);
  llvm::Value* texel = reader.plain(2);
  return access_texel(reader, image, texel->getType(), read_operands(reader, 3), [&](const char* suffix, Sign sign) {
    return call(reader, llvm::Twine("write_image") + suffix, {target, place, by_value(texel, sign)});
  });
}

llvm::Value* query_size(Reader& reader) {
  const Parameter image = image_parameter(reader.operand(0));
  const Instruction& type = *reader.operand(0).type->definition;
  const auto dimensions = static_cast<spv::Dim>(type[kDim]);
  llvm::SmallVector<const char*> queries = {"get_image_width"};
  if (dimensions == spv::Dim::Dim2D || dimensions == spv::Dim::Dim3D) queries.push_back("get_image_height");
  if (dimensions == spv::Dim::Dim3D) queries.push_back("get_image_depth");
  if (type[kArrayed] != 0) queries.push_back("get_image_array_size");
  require(is_integer(reader.result()) && spir::component_count(*reader.result()) == queries.size(),
          "its result type must have {} integers", queries.size());
  unsigned index = 0;
  return map_components(reader, llvm::PoisonValue::get(reader.result()), [&](llvm::Value* place) {
    return reader.builder.CreateZExtOrTrunc(call(reader, queries[index++], image), place->getType());
  });
}

// SPIR-V numbers channel types and orders as the API does, but from 0.
llvm::Value* query_format(Reader& reader, const char* function, unsigned first) {
  return reader.builder.CreateSub(call(reader, function, image_parameter(reader.operand(0))),
                                  reader.builder.getInt32(first));
}

}  // namespace

std::string image_name(const Instruction& type) {
  const bool is_array = type[kArrayed] == 1;
  const bool is_depth = type[kDepth] == 1;
  require(type[kMultisampled] == 0, "the device has no multisampled images");
  require(type[kArrayed] <= 1, "its operand Arrayed is not 0 or 1");
  const auto dimensions = static_cast<spv::Dim>(type[kDim]);
  if (dimensions == spv::Dim::Dim2D)
    return fmt::format("image2d{}{}", is_array ? "_array" : "", is_depth ? "_depth" : "");
  if (dimensions == spv::Dim::Dim1D && !is_depth) return is_array ? "image1d_array" : "image1d";
  require((dimensions == spv::Dim::Dim3D || dimensions == spv::Dim::Buffer) && !is_array && !is_depth,
          "OpenCL has no such image");
  return dimensions == spv::Dim::Dim3D ? "image3d" : "image1d_buffer";
}

spv::AccessQualifier image_access(const Instruction& type) {
  require(type.size() > kAccess && type[kAccess] <= static_cast<unsigned>(spv::AccessQualifier::ReadWrite),
          "an image must have an access qualifier");
  return static_cast<spv::AccessQualifier>(type[kAccess]);
}

llvm::FunctionCallee sampler_initializer(llvm::Module& module) {
  llvm::FunctionCallee function =
      module.getOrInsertFunction("__translate_sampler_initializer", sampler_type(module.getContext()),
                                 llvm::Type::getInt32Ty(module.getContext()));
  llvm::cast<llvm::Function>(function.getCallee())->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  return function;
}

void branch_on_image_choices(Reader& reader) {
  for (const auto& [is_signed, signed_call, unsigned_call] : std::exchange(reader.image_choices, {})) {
    llvm::Instruction* signed_end = nullptr;
    llvm::Instruction* unsigned_end = nullptr;
    llvm::SplitBlockAndInsertIfThenElse(is_signed, signed_call->getIterator(), &signed_end, &unsigned_end);
    if (!unsigned_call->use_empty()) {
      llvm::PHINode* texel = llvm::IRBuilder<>(signed_call).CreatePHI(signed_call->getType(), 2);
      unsigned_call->replaceAllUsesWith(texel);
      texel->addIncoming(signed_call, signed_end->getParent());
      texel->addIncoming(unsigned_call, unsigned_end->getParent());
    }
    signed_call->moveBefore(signed_end->getIterator());
    unsigned_call->moveBefore(unsigned_end->getIterator());
  }
}

llvm::Value* read_image(Reader& reader) {
  switch (reader.current->op) {
    case Op::OpSampledImage: return make_sampled_image(reader);
    case Op::OpImage: return sampled_image(reader).image.ir;
    case Op::OpImageSampleExplicitLod: {
      const auto [image, sampler] = sampled_image(reader);
      return read_texel(reader, image, sampler);
    }
    case Op::OpImageRead: return read_texel(reader, reader.operand(0), nullptr);
    case Op::OpImageWrite: return write_texel(reader);
    case Op::OpImageQuerySize:
    case Op::OpImageQuerySizeLod: return query_size(reader);
    case Op::OpImageQueryFormat: return query_format(reader, "get_image_channel_data_type", CL_SNORM_INT8);
    case Op::OpImageQueryOrder: return query_format(reader, "get_image_channel_order", CL_R);
    default: return nullptr;
  }
}

}  // namespace refcl::compiler::spirv
