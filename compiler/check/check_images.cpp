// The checker works out which pixels a call touches from its arguments, so the image functions stay as they are.
#include "compiler/check/checked_function.hpp"

namespace refcl::compiler::check {
namespace {

// Enough to name any pixel. The fourth component of an int4 or a float4 is ignored.
constexpr unsigned kCoordinateCount = 3;

llvm::Value* component(Builder& builder, llvm::Value* value, unsigned index) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  if (index >= (vector != nullptr ? vector->getNumElements() : 1)) {
    return llvm::Constant::getNullValue(value->getType()->getScalarType());
  }
  return vector != nullptr ? builder.CreateExtractElement(value, index) : value;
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

}  // namespace

void check_image_read(CheckedFunction& function, llvm::CallInst& call) {
  const Frame& frame = function.frame;
  Builder builder(&call);
  llvm::Value* coordinates = call.getArgOperand(call.arg_size() - 1);
  llvm::Value* sampler = call.arg_size() == 3 ? builder.CreatePtrToInt(call.getArgOperand(1), builder.getInt32Ty())
                                              : builder.getInt32(abi::check::kNoSampler);
  if (coordinates->getType()->isIntOrIntVectorTy())
    sampler = builder.CreateOr(sampler, abi::check::kIntegerCoordinates);
  llvm::SmallVector<llvm::Value*> arguments = {frame.item, frame.site(Operation::read, call), call.getArgOperand(0),
                                               sampler};
  append_coordinates(function, call, coordinates, builder, arguments);
  llvm::Value* states = frame.call(builder, hook::read_pixel, arguments);
  if (frame.checks.initialization) function.states.set(&call, unpack_states(builder, states, call.getType()));
}

void check_image_write(CheckedFunction& function, llvm::CallInst& call) {
  const Frame& frame = function.frame;
  Builder builder(&call);
  llvm::Value* image = call.getArgOperand(0);
  llvm::Value* coordinates = call.getArgOperand(1);
  llvm::SmallVector<llvm::Value*> arguments = {frame.item, frame.site(Operation::write, call), image,
                                               pack_states(builder, function.states.of(call.getArgOperand(2)))};
  append_coordinates(function, call, coordinates, builder, arguments);
  llvm::Value* staged = frame.call(builder, hook::stage_pixel, {image, component(builder, coordinates, 0)});
  call.setArgOperand(0, builder.CreateAddrSpaceCast(staged, image->getType()));
  builder.SetInsertPoint(call.getNextNode());
  frame.call(builder, hook::write_pixel, arguments);
}

}  // namespace refcl::compiler::check
