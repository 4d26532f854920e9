// The checker works out which pixels a call touches from its arguments, so the image functions stay as they are.
#include "compiler/instrument/builtin_calls.hpp"
#include "compiler/instrument/checked_function.hpp"
#include "compiler/ir/screen_calls.hpp"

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
void append_coordinates(Builder& builder, llvm::Value* coordinates, llvm::SmallVectorImpl<llvm::Value*>& arguments) {
  for (unsigned index = 0; index < kCoordinateCount; ++index) {
    llvm::Value* coordinate = component(builder, coordinates, index);
    arguments.push_back(coordinate->getType()->isIntegerTy() ? builder.CreateSIToFP(coordinate, builder.getDoubleTy())
                                                             : builder.CreateFPExt(coordinate, builder.getDoubleTy()));
  }
}

// They count as an address. Returns their marks.
llvm::Value* check_coordinates(CheckedFunction& function, Builder& builder, llvm::CallInst& call,
                               llvm::Value* coordinates) {
  States states = function.states.of(coordinates);
  if (spir::component_count(*coordinates->getType()) > kCoordinateCount) {
    for (const Plane plane : kPlanes) states[plane] = builder.CreateShuffleVector(states[plane], {0, 1, 2});
  }
  function.require_defined(builder, states, Operation::address, call);
  return fold(builder, kMarks, states[kMarks]);
}

llvm::Type* four_bytes(Builder& builder) { return llvm::FixedVectorType::get(builder.getInt8Ty(), 4); }

// The four components' lanes as one integer. A depth has one component.
llvm::Value* pack_components(Builder& builder, llvm::Value* lanes) {
  if (!lanes->getType()->isVectorTy()) lanes = builder.CreateVectorSplat(4, lanes);
  return builder.CreateBitCast(lanes, builder.getIntNTy(4 * lanes->getType()->getScalarSizeInBits()));
}

States unpack_states(Builder& builder, llvm::Value* packed, llvm::Type* type, llvm::Value* more_marks) {
  llvm::Value* unset = builder.CreateBitCast(builder.CreateTrunc(packed, builder.getInt32Ty()), four_bytes(builder));
  if (!type->isVectorTy()) unset = component(builder, unset, 0);
  llvm::Value* marks = builder.CreateTrunc(builder.CreateLShr(packed, 32), builder.getInt8Ty());
  States states = States::clean(type);
  states[kUnset] = builder.CreateSExt(builder.CreateIsNotNull(unset), states[kUnset]->getType());
  states[kMarks] = spread(builder, kMarks, merge(builder, kMarks, marks, more_marks), type);
  return states;
}

llvm::Value* color_of(Builder& builder, const llvm::CallInst& call) {
  return builder.getInt32(static_cast<std::uint32_t>(builtin_of(call).color));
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

void screen_pixel(const Frame& frame, Builder& builder, Operation operation, llvm::CallInst& call,
                  llvm::Value* coordinates, llvm::Value* sampler) {
  llvm::SmallVector<llvm::Value*> arguments = {frame.item, builder.getInt8(static_cast<std::uint8_t>(operation)),
                                               call.getArgOperand(0), color_of(builder, call), sampler};
  append_coordinates(builder, coordinates, arguments);
  screen::call(builder, screen_hook::access_pixel, frame.group, arguments);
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
  llvm::SmallVector<llvm::Value*> arguments = {frame.item, frame.site(Operation::read, call), image,
                                               color_of(builder, call), sampler};
  llvm::Value* marks = check_coordinates(function, builder, call, coordinates);
  if (frame.checks.screens) return screen_pixel(frame, builder, Operation::read, call, coordinates, sampler);
  const Values packed = either(
      builder, is_of_no_interest(frame, builder, image, coordinates, sampler),
      [&] { return Values{builder.getInt64(0)}; },
      [&] {
        append_coordinates(builder, coordinates, arguments);
        return Values{frame.call(builder, hook::read_pixel, arguments)};
      });
  if (frame.checks.needs_states())
    function.states.set(&call, unpack_states(builder, packed.front(), call.getType(), marks));
}

void check_image_write(CheckedFunction& function, llvm::CallInst& call) {
  const Frame& frame = function.frame;
  Builder builder(&call);
  llvm::Value* image = call.getArgOperand(0);
  llvm::Value* coordinates = call.getArgOperand(1);
  llvm::Value* marks = check_coordinates(function, builder, call, coordinates);
  unless(builder, builder.CreateIsNull(marks),
         [&] { steer(frame, builder, function.provenance.place_of(builder, image), marks); });
  const States color = function.states.of(call.getArgOperand(2));
  if (frame.checks.screens) {
    screen::expect(builder, frame.group, builder.CreateNot(function.is_undefined(builder, color)));
    return screen_pixel(frame, builder, Operation::write, call, coordinates,
                        builder.getInt32(abi::check::kNoSampler | abi::check::kIntegerCoordinates));
  }
  marks = merge(builder, kMarks, marks, fold(builder, kMarks, color[kMarks]));
  llvm::Value* unset =
      builder.CreateSExt(builder.CreateIsNotNull(color[kUnset]), color[kUnset]->getType()->getWithNewBitWidth(8));
  llvm::SmallVector<llvm::Value*> arguments = {frame.item,
                                               frame.site(Operation::write, call),
                                               image,
                                               color_of(builder, call),
                                               pack_components(builder, unset),
                                               pack_components(builder, color[kCause]),
                                               merge(builder, kMarks, marks, function.control.current(builder))};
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
    append_coordinates(builder, coordinates, arguments);
    frame.call(builder, hook::write_pixel, arguments);
  });
}

}  // namespace refcl::compiler::instrument
