// Instructions that work-groups and sub-groups run together.
#include "compiler/spirv/builtin_calls.hpp"

namespace refcl::compiler::spirv {
namespace {

using spv::GroupOperation;

enum class Operands { signed_integers, integers, reals, booleans };

struct Fold {
  Op uniform;
  Op non_uniform;
  llvm::StringLiteral name;
  Operands operands;
};

// A Boolean is folded as the integer 0 or 1, and is then the lowest bit.
constexpr Fold kFolds[] = {
    {Op::OpGroupIAdd, Op::OpGroupNonUniformIAdd, "add", Operands::integers},
    {Op::OpGroupFAdd, Op::OpGroupNonUniformFAdd, "add", Operands::reals},
    {Op::OpGroupIMulKHR, Op::OpGroupNonUniformIMul, "mul", Operands::integers},
    {Op::OpGroupFMulKHR, Op::OpGroupNonUniformFMul, "mul", Operands::reals},
    {Op::OpGroupSMin, Op::OpGroupNonUniformSMin, "min", Operands::signed_integers},
    {Op::OpGroupUMin, Op::OpGroupNonUniformUMin, "min", Operands::integers},
    {Op::OpGroupFMin, Op::OpGroupNonUniformFMin, "min", Operands::reals},
    {Op::OpGroupSMax, Op::OpGroupNonUniformSMax, "max", Operands::signed_integers},
    {Op::OpGroupUMax, Op::OpGroupNonUniformUMax, "max", Operands::integers},
    {Op::OpGroupFMax, Op::OpGroupNonUniformFMax, "max", Operands::reals},
    {Op::OpGroupBitwiseAndKHR, Op::OpGroupNonUniformBitwiseAnd, "and", Operands::integers},
    {Op::OpGroupBitwiseOrKHR, Op::OpGroupNonUniformBitwiseOr, "or", Operands::integers},
    {Op::OpGroupBitwiseXorKHR, Op::OpGroupNonUniformBitwiseXor, "xor", Operands::integers},
    {Op::OpGroupLogicalAndKHR, Op::OpGroupNonUniformLogicalAnd, "and", Operands::booleans},
    {Op::OpGroupLogicalOrKHR, Op::OpGroupNonUniformLogicalOr, "or", Operands::booleans},
    {Op::OpGroupLogicalXorKHR, Op::OpGroupNonUniformLogicalXor, "xor", Operands::booleans},
};

// By the first operand, which is the execution scope.
bool is_of_work_group(const Reader& reader) {
  const auto scope = static_cast<spv::Scope>(reader.constant(reader.word(0)));
  require(scope == spv::Scope::Workgroup || scope == spv::Scope::Subgroup, "its scope is not Workgroup or Subgroup");
  return scope == spv::Scope::Workgroup;
}

std::string group_name(const Reader& reader) { return is_of_work_group(reader) ? "work_group" : "sub_group"; }

std::string sub_group(const Reader& reader, std::string_view function) {
  require(!is_of_work_group(reader), "its scope is not Subgroup");
  return fmt::format("sub_group_{}", function);
}

// Calls the function with the value and the further arguments. Where OpenCL C lacks the overload, a vector goes
// component by component, and a Boolean or a narrow integer goes as 32 bits.
llvm::Value* call_for(Reader& reader, const std::string& function, llvm::Value* value,
                      llvm::ArrayRef<Parameter> further = {}, Sign sign = Sign::unsigned_integers) {
  llvm::IRBuilder<>& builder = reader.builder;
  llvm::Type* type = value->getType();
  const auto parameters = [&] {
    llvm::SmallVector<Parameter, 4> all = {by_value(value, sign)};
    llvm::append_range(all, further);
    return all;
  };
  if (!type->isIntOrIntVectorTy(1) && has_overload(function, parameters())) return call(reader, function, parameters());
  if (type->isVectorTy()) {
    return map_components(reader, value,
                          [&](llvm::Value* component) { return call_for(reader, function, component, further, sign); });
  }
  if (!type->isIntegerTy() || type->getIntegerBitWidth() >= 32) return call(reader, function, parameters());
  const bool is_signed = sign == Sign::signed_integers;
  llvm::Value* wide =
      call_for(reader, function, builder.CreateIntCast(value, builder.getInt32Ty(), is_signed), further, sign);
  // The identity of a signed minimum or maximum must become that of the narrow type.
  if (is_signed) return call(reader, "convert_" + type_name(*type, sign) + "_sat", by_value(wide, sign));
  return builder.CreateTrunc(wide, type);
}

std::string_view operation_name(std::uint32_t operation) {
  switch (static_cast<GroupOperation>(operation)) {
    case GroupOperation::Reduce: return "reduce";
    case GroupOperation::InclusiveScan: return "scan_inclusive";
    case GroupOperation::ExclusiveScan: return "scan_exclusive";
    default: refuse("it cannot have group operation {}", operation);
  }
}

// Each bit is the parity of a count. The checker can follow a sum through a work-group, and not an exclusive or.
llvm::Value* fold_parities(Reader& reader, const std::string& sum, llvm::Value* value) {
  constexpr unsigned kCountBits = 16;  // enough for the largest work-group
  constexpr std::uint64_t kLowestBits = 0x0001000100010001;
  llvm::IRBuilder<>& builder = reader.builder;
  llvm::Value* wide = builder.CreateZExtOrTrunc(value, builder.getInt64Ty());
  llvm::Value* result = builder.getInt64(0);
  for (unsigned shift = 0; shift < std::min(kCountBits, value->getType()->getScalarSizeInBits()); ++shift) {
    llvm::Value* counts = call(reader, sum, by_value(builder.CreateAnd(builder.CreateLShr(wide, shift), kLowestBits)));
    result = builder.CreateOr(builder.CreateShl(builder.CreateAnd(counts, kLowestBits), shift), result);
  }
  return builder.CreateZExtOrTrunc(result, value->getType());
}

llvm::Value* fold(Reader& reader, const Fold& row) {
  llvm::Value* value = row.operands == Operands::reals      ? reader.real(2)
                       : row.operands == Operands::booleans ? reader.boolean(2)
                                                            : reader.integer(2);
  const Sign sign = row.operands == Operands::signed_integers ? Sign::signed_integers : Sign::unsigned_integers;
  const std::string name = row.name.str();
  const bool is_uniform = reader.current->op == row.uniform;
  if (!is_uniform && static_cast<GroupOperation>(reader.word(1)) == GroupOperation::ClusteredReduce)
    return call_for(reader, sub_group(reader, "clustered_reduce_" + name), value, by_value(reader.number(3, 32)), sign);
  const std::string function = fmt::format("{}_{}", operation_name(reader.word(1)), name);
  if (is_uniform && name == "xor" && is_of_work_group(reader)) {
    const std::string sum = fmt::format("work_group_{}_add", operation_name(reader.word(1)));
    return map_components(reader, value, [&](llvm::Value* component) { return fold_parities(reader, sum, component); });
  }
  const bool is_core = name == "add" || name == "min" || name == "max";
  if (is_uniform && (is_core || is_of_work_group(reader)))
    return call_for(reader, group_name(reader) + '_' + function, value, {}, sign);
  return call_for(reader, sub_group(reader, "non_uniform_" + function), value, {}, sign);
}

llvm::Value* broadcast(Reader& reader) {
  llvm::IRBuilder<>& builder = reader.builder;
  llvm::Value* value = reader.plain(1);
  llvm::Value* id = reader.integer(2);
  llvm::Type* size = is_of_work_group(reader) ? builder.getInt64Ty() : builder.getInt32Ty();
  llvm::SmallVector<Parameter, 3> ids;
  for (unsigned index = 0; index < spir::component_count(*id->getType()); ++index) {
    llvm::Value* part = id->getType()->isVectorTy() ? builder.CreateExtractElement(id, index) : id;
    ids.push_back(by_value(builder.CreateZExtOrTrunc(part, size)));
  }
  return call_for(reader, group_name(reader) + "_broadcast", value, ids);
}

// For the functions that take a value and the number of a work-item, or a distance to one.
llvm::Value* move_value(Reader& reader, const std::string& function, unsigned first = 1) {
  llvm::Value* value = reader.plain(first);
  return call_for(reader, function, value, by_value(reader.number(first + 1, 32)));
}

llvm::Value* rotate(Reader& reader) {
  llvm::Value* value = reader.plain(1);
  const Parameter distance = by_value(reader.number(2, 32, true), Sign::signed_integers);
  if (reader.current->size() == 3) return call_for(reader, sub_group(reader, "rotate"), value, distance);
  return call_for(reader, sub_group(reader, "clustered_rotate"), value, {distance, by_value(reader.number(3, 32))});
}

Parameter predicate(Reader& reader) {
  llvm::Value* value = reader.boolean(1);
  return by_value(reader.builder.CreateZExt(value, value->getType()->getWithNewType(reader.builder.getInt32Ty())),
                  Sign::signed_integers);
}

llvm::Value* test(Reader& reader, const std::string& function, llvm::ArrayRef<Parameter> parameters = {}) {
  return reader.builder.CreateIsNotNull(call(reader, function, parameters));
}

llvm::Value* are_all_equal(Reader& reader) {
  llvm::IRBuilder<>& builder = reader.builder;
  llvm::Value* result = builder.getTrue();
  map_components(reader, reader.plain(1), [&](llvm::Value* component) {
    const bool is_boolean = component->getType()->isIntegerTy(1);
    const Parameter value = by_value(is_boolean ? builder.CreateZExt(component, builder.getInt32Ty()) : component);
    result = builder.CreateAnd(test(reader, sub_group(reader, "non_uniform_all_equal"), value), result);
    return component;
  });
  return result;
}

llvm::Value* count_in_ballot(Reader& reader, std::string_view function, unsigned index) {
  llvm::Value* count = call(reader, sub_group(reader, function), by_value(reader.integer(index)));
  require(reader.result()->isIntegerTy(), "its result type is not an integer's");
  return reader.builder.CreateZExtOrTrunc(count, reader.result());
}

llvm::Value* count_ballot_bits(Reader& reader) {
  const std::string_view operation = operation_name(reader.word(1));
  return count_in_ballot(reader,
                         operation == "reduce"           ? "ballot_bit_count"
                         : operation == "scan_inclusive" ? "ballot_inclusive_scan"
                                                         : "ballot_exclusive_scan",
                         2);
}

// Unoptimized DPC++ converts the value anew for each operand.
bool is_same_value(const Reader& reader, const llvm::Value* one, const llvm::Value* other) {
  if (one == other) return true;
  const auto* first = llvm::dyn_cast<llvm::CallInst>(one);
  const auto* second = llvm::dyn_cast<llvm::CallInst>(other);
  if (first == nullptr || second == nullptr || !first->isIdenticalTo(second)) return false;
  const llvm::Value* function = first->getCalledOperand();
  const auto unnamed = llvm::find_if(reader.internal_names, [&](const auto& entry) { return entry.first == function; });
  return (unnamed != reader.internal_names.end() ? llvm::StringRef(unnamed->second) : function->getName())
      .contains("convertToOpenCLType");
}

// DPC++ gives one value twice for a shift. In OpenCL C that is a rotation.
llvm::Value* shuffle_two(Reader& reader, const char* function, unsigned beyond_group) {
  llvm::Value* first = reader.plain(0);
  llvm::Value* second = reader.like(1, first);
  const Parameter distance = by_value(reader.number(2, 32));
  const auto shuffle = [&](llvm::Value* lower, llvm::Value* upper) {
    llvm::Value* result = call(reader, function, {by_value(lower), by_value(upper), distance});
    if (!reader.is_from_opencl_c && is_same_value(reader, first, second)) {
      llvm::Metadata* argument = llvm::ConstantAsMetadata::get(reader.builder.getInt32(beyond_group));
      llvm::cast<llvm::Instruction>(result)->setMetadata(spir::kShift,
                                                         llvm::MDNode::get(result->getContext(), argument));
    }
    return result;
  };
  if (has_overload(function, {by_value(first), by_value(second), distance})) return shuffle(first, second);
  unsigned index = 0;
  return map_components(reader, first, [&](llvm::Value* component) {
    return shuffle(component,
                   second->getType()->isVectorTy() ? reader.builder.CreateExtractElement(second, index++) : second);
  });
}

// "intel_sub_group_block_read_us4" for "read" and ushort4.
std::string block_function(std::string_view verb, const llvm::Type& type) {
  require(is_integer(&type), "its data is not of an integer type");
  return fmt::format("intel_sub_group_block_{}_u{}{}", verb, type_name(type, Sign::signed_integers).front(),
                     size_suffix(type));
}

llvm::Value* read_block(Reader& reader, bool is_image) {
  const std::string function = block_function("read", *reader.result());
  if (!is_image)
    return call(reader, function, pointer_to(reader.pointer(0), "K", of_type(reader.result()->getScalarType())));
  return call(reader, function,
              {image_parameter(reader.operand(0)), by_value(reader.integer(1), Sign::signed_integers)});
}

llvm::Value* write_block(Reader& reader, bool is_image) {
  llvm::Value* data = reader.integer(is_image ? 2 : 1);
  const std::string function = block_function("write", *data->getType());
  if (!is_image) {
    return call(reader, function,
                {pointer_to(reader.pointer(0), "", of_type(data->getType()->getScalarType())), by_value(data)});
  }
  return call(reader, function,
              {image_parameter(reader.operand(0)), by_value(reader.integer(1), Sign::signed_integers), by_value(data)});
}

llvm::Value* copy_asynchronously(Reader& reader) {
  require(is_of_work_group(reader), "its scope is not Workgroup");
  const Parameter element = of_type(reader.pointee(*reader.operand(1).type).memory);
  llvm::SmallVector<Parameter, 5> parameters = {pointer_to(reader.pointer(1), "", element),
                                                pointer_to(reader.pointer(2), "K", element),
                                                by_value(reader.number(3, 64))};
  llvm::Value* stride = reader.number(4, 64);
  const bool is_strided = stride != reader.builder.getInt64(1);
  if (is_strided) parameters.push_back(by_value(stride));
  parameters.push_back(named(reader.operand(5).ir, "ocl_event"));
  return call(reader, is_strided ? "async_work_group_strided_copy" : "async_work_group_copy", parameters);
}

llvm::Value* wait_for_copies(Reader& reader) {
  require(is_of_work_group(reader), "its scope is not Workgroup");
  llvm::Value* events = reader.builder.CreateAddrSpaceCast(reader.pointer(2), reader.builder.getPtrTy(spir::kGeneric));
  return call(
      reader, "wait_group_events",
      {by_value(reader.number(1, 32), Sign::signed_integers), pointer_to(events, "", named(nullptr, "ocl_event"))});
}

}  // namespace

llvm::Value* read_group(Reader& reader) {
  const Op op = reader.current->op;
  for (const Fold& row : kFolds) {
    if (op == row.uniform || op == row.non_uniform) return fold(reader, row);
  }
  switch (op) {
    case Op::OpGroupAsyncCopy: return copy_asynchronously(reader);
    case Op::OpGroupWaitEvents: return wait_for_copies(reader);
    case Op::OpGroupAll: return test(reader, group_name(reader) + "_all", predicate(reader));
    case Op::OpGroupAny: return test(reader, group_name(reader) + "_any", predicate(reader));
    case Op::OpGroupBroadcast: return broadcast(reader);
    case Op::OpGroupNonUniformElect: return test(reader, sub_group(reader, "elect"));
    case Op::OpGroupNonUniformAll: return test(reader, sub_group(reader, "non_uniform_all"), predicate(reader));
    case Op::OpGroupNonUniformAny: return test(reader, sub_group(reader, "non_uniform_any"), predicate(reader));
    case Op::OpGroupNonUniformAllEqual: return are_all_equal(reader);
    case Op::OpGroupNonUniformBroadcast: return move_value(reader, sub_group(reader, "non_uniform_broadcast"));
    case Op::OpGroupNonUniformBroadcastFirst:
      return call_for(reader, sub_group(reader, "broadcast_first"), reader.plain(1));
    case Op::OpGroupNonUniformBallot: return call(reader, sub_group(reader, "ballot"), predicate(reader));
    case Op::OpGroupNonUniformInverseBallot:
      return test(reader, sub_group(reader, "inverse_ballot"), by_value(reader.integer(1)));
    case Op::OpGroupNonUniformBallotBitExtract:
      return test(reader, sub_group(reader, "ballot_bit_extract"),
                  {by_value(reader.integer(1)), by_value(reader.number(2, 32))});
    case Op::OpGroupNonUniformBallotBitCount: return count_ballot_bits(reader);
    case Op::OpGroupNonUniformBallotFindLSB: return count_in_ballot(reader, "ballot_find_lsb", 1);
    case Op::OpGroupNonUniformBallotFindMSB: return count_in_ballot(reader, "ballot_find_msb", 1);
    case Op::OpGroupNonUniformShuffle: return move_value(reader, sub_group(reader, "shuffle"));
    case Op::OpGroupNonUniformShuffleXor: return move_value(reader, sub_group(reader, "shuffle_xor"));
    case Op::OpGroupNonUniformShuffleUp: return move_value(reader, sub_group(reader, "shuffle_up"));
    case Op::OpGroupNonUniformShuffleDown: return move_value(reader, sub_group(reader, "shuffle_down"));
    case Op::OpGroupNonUniformRotateKHR: return rotate(reader);
    case Op::OpSubgroupShuffleINTEL: return move_value(reader, "intel_sub_group_shuffle", 0);
    case Op::OpSubgroupShuffleXorINTEL: return move_value(reader, "intel_sub_group_shuffle_xor", 0);
    case Op::OpSubgroupShuffleDownINTEL: return shuffle_two(reader, "intel_sub_group_shuffle_down", 1);
    case Op::OpSubgroupShuffleUpINTEL: return shuffle_two(reader, "intel_sub_group_shuffle_up", 0);
    case Op::OpSubgroupBlockReadINTEL: return read_block(reader, false);
    case Op::OpSubgroupBlockWriteINTEL: return write_block(reader, false);
    case Op::OpSubgroupImageBlockReadINTEL: return read_block(reader, true);
    case Op::OpSubgroupImageBlockWriteINTEL: return write_block(reader, true);
    default: return nullptr;
  }
}

}  // namespace refcl::compiler::spirv
