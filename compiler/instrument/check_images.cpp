// The checker works out which pixels a call touches from its arguments, so the image functions stay as they are.
#include "compiler/instrument/checked_function.hpp"

namespace refcl::compiler::instrument {
namespace {

// Enough to name any pixel. The fourth component of an int4 or a float4 is ignored.
constexpr unsigned kCoordinateCount = 3;

llvm::Value* component(Builder& builder, llvm::Value* value, unsigned index) {
  if (index >= spir::component_count(*value->getType())) {
    return llvm::Constant::getNullValue(value->getType()->getScalarType());
  }
  return value->getType()->isVectorTy() ? builder.CreateExtractElement(value, index) : value;
}

// A double holds both an int and a float exactly.
void append_coordinates(CheckedFunction& function, llvm::CallInst& call, llvm::Value* coordinates, Builder& builder,
                        llvm::SmallVectorImpl<llvm::Value*>& arguments) {
  Values states;
  for (unsigned index = 0; index < kCoordinateCount; ++index) {
    llvm::Value* coordinate = component(builder, coordinates, index);
    arguments.push_back(coordinate->getType()->isIntegerTy() ? builder.CreateSIToFP(coordinate, builder.getDoubleTy())
                                                             : builder.CreateFPExt(coordinate, builder.getDoubleTy()));
    states.push_back(component(builder, function.states.of(coordinates), index));
  }
  function.require_written(builder, derive(builder, builder.getInt8Ty(), states), Operation::address, call);
}

llvm::Type* four_bytes(Builder& builder) { return llvm::FixedVectorType::get(builder.getInt8Ty(), 4); }

// A state for each component, from the states of its bytes.
llvm::Value* pack_states(Builder& builder, llvm::Value* states) {
  if (!states->getType()->isVectorTy()) states = builder.CreateVectorSplat(4, states);
  llvm::Value* derived = builder.CreateAnd(states, repeated(states->getType(), abi::check::kDerived));
  llvm::Value* packed = builder.CreateOr(builder.CreateSExt(builder.CreateIsNotNull(derived), four_bytes(builder)),
                                         builder.CreateZExt(builder.CreateIsNotNull(states), four_bytes(builder)));
  return builder.CreateBitCast(packed, builder.getInt32Ty());
}

llvm::Value* unpack_states(Builder& builder, llvm::Value* packed, llvm::Type* type) {
  llvm::Value* states = builder.CreateBitCast(packed, four_bytes(builder));
  if (!type->isVectorTy()) states = component(builder, states, 0);
  return builder.CreateMul(builder.CreateZExt(states, states_type(type)), repeated(states_type(type), 1));
}

// Whether the call can go unchecked. Where that is not certain, the answer is no.
llvm::Value* is_of_no_interest(const Frame& frame, Builder& builder, llvm::Value* image, llvm::Value* coordinates,
                               llvm::Value* sampler) {
  if (frame.checks.needs_shadows()) return builder.getFalse();
  llvm::Value* is_addressed = builder.CreateIsNotNull(builder.CreateAnd(sampler, REFCL_SAMPLER_ADDRESS_MASK));
  if (!coordinates->getType()->isIntOrIntVectorTy()) return is_addressed;
  constexpr std::array kSizes = {offsetof(refcl_image, width), offsetof(refcl_image, height),
                                 offsetof(refcl_image, slices)};
  llvm::Value* is_inside = builder.getTrue();
  for (const auto [index, field] : llvm::enumerate(kSizes)) {
    llvm::Value* size = builder.CreateLoad(builder.getInt32Ty(), builder.CreatePtrAdd(image, builder.getInt64(field)));
    is_inside = builder.CreateAnd(builder.CreateICmpULT(component(builder, coordinates, index), size), is_inside);
  }
  return builder.CreateOr(is_addressed, is_inside);
}

}  // namespace

void check_image_read(CheckedFunction& function, llvm::CallInst& call) {
  const Frame& frame = function.frame;
  Builder builder(&call);
  llvm::Value* image = call.getArgOperand(0);
  llvm::Value* coordinates = call.getArgOperand(call.arg_size() - 1);
  llvm::Value* sampler = call.arg_size() == 3 ? builder.CreatePtrToInt(call.getArgOperand(1), builder.getInt32Ty())
                                              : builder.getInt32(abi::check::kNoSampler);
  if (coordinates->getType()->isIntOrIntVectorTy()) {
    sampler = builder.CreateOr(sampler, abi::check::kIntegerCoordinates);
  }
  llvm::SmallVector<llvm::Value*> arguments = {frame.item, frame.site(Operation::read, call), image, sampler};
  const Values states = either(
      builder, is_of_no_interest(frame, builder, image, coordinates, sampler),
      [&] { return Values{builder.getInt32(0)}; },
      [&] {
        append_coordinates(function, call, coordinates, builder, arguments);
        return Values{frame.call(builder, hook::read_pixel, arguments)};
      });
  if (frame.checks.initialization) function.states.set(&call, unpack_states(builder, states.front(), call.getType()));
}

void check_image_write(CheckedFunction& function, llvm::CallInst& call) {
  const Frame& frame = function.frame;
  Builder builder(&call);
  llvm::Value* image = call.getArgOperand(0);
  llvm::Value* coordinates = call.getArgOperand(1);
  llvm::SmallVector<llvm::Value*> arguments = {frame.item, frame.site(Operation::write, call), image,
                                               pack_states(builder, function.states.of(call.getArgOperand(2)))};
  llvm::Value* is_direct =
      is_of_no_interest(frame, builder, image, coordinates, builder.getInt32(abi::check::kNoSampler));
  const Values target = either(
      builder, is_direct, [&] { return Values{image}; },
      [&] {
        llvm::Value* staged = frame.call(builder, hook::stage_pixel, {image, component(builder, coordinates, 0)});
        return Values{builder.CreateAddrSpaceCast(staged, image->getType())};
      });
  call.setArgOperand(0, target.front());
  builder.SetInsertPoint(call.getNextNode());
  unless(builder, is_direct, [&] {
    append_coordinates(function, call, coordinates, builder, arguments);
    frame.call(builder, hook::write_pixel, arguments);
  });
}

}  // namespace refcl::compiler::instrument
