// Atomic instructions and barriers. Their scopes and semantics need not be constants.
#include "compiler/spirv/builtin_calls.hpp"

namespace refcl::compiler::spirv {
namespace {

using Semantics = spv::MemorySemanticsMask;

constexpr unsigned kWorkItemScope = 0;
constexpr unsigned kSubGroupScope = 4;
constexpr unsigned kAcquireRelease = 4;

// Each bit of the semantics, and what it is in OpenCL C.
struct Meaning {
  Semantics bit;
  unsigned value;
};

llvm::Value* has_bit(Reader& reader, llvm::Value* semantics, Semantics bit) {
  return reader.builder.CreateIsNotNull(reader.builder.CreateAnd(semantics, static_cast<std::uint64_t>(bit)));
}

Parameter order(Reader& reader, unsigned index) {
  constexpr Meaning kOrders[] = {{Semantics::Acquire, spir::kAcquire},
                                 {Semantics::Release, spir::kRelease},
                                 {Semantics::AcquireRelease, kAcquireRelease},
                                 {Semantics::SequentiallyConsistent, spir::kSequential}};
  llvm::Value* semantics = reader.number(index, 32);
  llvm::Value* result = reader.builder.getInt32(spir::kRelaxed);
  for (const auto [bit, value] : kOrders)
    result = reader.builder.CreateSelect(has_bit(reader, semantics, bit), reader.builder.getInt32(value), result);
  return named(result, "memory_order");
}

// As cl_mem_fence_flags.
Parameter fences(Reader& reader, unsigned index) {
  constexpr Meaning kFences[] = {
      {Semantics::WorkgroupMemory, 1}, {Semantics::CrossWorkgroupMemory, 2}, {Semantics::ImageMemory, 4}};
  llvm::IRBuilder<>& builder = reader.builder;
  llvm::Value* semantics = reader.number(index, 32);
  llvm::Value* result = builder.getInt32(0);
  for (const auto [bit, value] : kFences) {
    result = builder.CreateOr(
        builder.CreateSelect(has_bit(reader, semantics, bit), builder.getInt32(value), builder.getInt32(0)), result);
  }
  return by_value(result);
}

Parameter scope(Reader& reader, unsigned index) {
  constexpr std::pair<spv::Scope, unsigned> kScopes[] = {{spv::Scope::Device, spir::kDevice},
                                                         {spv::Scope::Workgroup, spir::kWorkGroup},
                                                         {spv::Scope::Subgroup, kSubGroupScope},
                                                         {spv::Scope::Invocation, kWorkItemScope}};
  llvm::IRBuilder<>& builder = reader.builder;
  llvm::Value* given = reader.number(index, 32);
  llvm::Value* result = builder.getInt32(spir::kAllDevices);
  for (const auto& [name, value] : kScopes) {
    llvm::Value* is_it = builder.CreateICmpEQ(given, builder.getInt32(static_cast<unsigned>(name)));
    result = builder.CreateSelect(is_it, builder.getInt32(value), result);
  }
  return named(result, "memory_scope");
}

// Clang and Khronos's translator give the atomics of OpenCL C 1.x the scope Workgroup, although they are atomic for
// the whole device. Taken at its word, each on global memory would be a race.
Parameter scope_of_update(Reader& reader) {
  Parameter given = scope(reader, 1);
  if (reader.is_from_opencl_c && reader.pointer(0)->getType()->getPointerAddressSpace() == spir::kGlobal &&
      given.value == reader.builder.getInt32(spir::kWorkGroup) &&
      order(reader, 2).value == reader.builder.getInt32(spir::kRelaxed)) {
    given.value = reader.builder.getInt32(spir::kDevice);
  }
  return given;
}

// The first operand, as a pointer to an atomic object of the type.
Parameter object(Reader& reader, llvm::Type* type, Sign sign) {
  llvm::Value* pointer = reader.pointer(0);
  if (pointer->getType()->getPointerAddressSpace() == spir::kPrivate)
    pointer = reader.builder.CreateAddrSpaceCast(pointer, reader.builder.getPtrTy(spir::kGeneric));
  Parameter atomic = of_type(type, sign);
  atomic.layers.insert(atomic.layers.begin(), "U7_Atomic");
  return pointer_to(pointer, "V", atomic);
}

llvm::Value* with_operand(Reader& reader, const char* function, llvm::Value* operand,
                          Sign sign = Sign::unsigned_integers) {
  return call(
      reader, llvm::Twine("atomic_") + function + "_explicit",
      {object(reader, operand->getType(), sign), by_value(operand, sign), order(reader, 2), scope_of_update(reader)});
}

llvm::Value* without_operand(Reader& reader, const char* function, llvm::Type* type) {
  return call(reader, llvm::Twine("atomic_") + function + "_explicit",
              {object(reader, type, Sign::signed_integers), order(reader, 2), scope(reader, 1)});
}

llvm::Value* one(const Reader& reader) {
  require(reader.result()->isIntegerTy(), "its result type is not an integer's");
  return llvm::ConstantInt::get(reader.result(), 1);
}

// OpenCL C leaves the old value where the expected one was.
llvm::Value* compare_exchange(Reader& reader) {
  llvm::IRBuilder<>& builder = reader.builder;
  llvm::Value* desired = reader.plain(4);
  llvm::Type* type = desired->getType();
  const Parameter target = object(reader, type, Sign::unsigned_integers);
  llvm::Value* expected = reader.add_variable(type);
  builder.CreateStore(reader.like(5, desired), expected);
  const bool is_generic = target.value->getType()->getPointerAddressSpace() == spir::kGeneric;
  llvm::Value* address = is_generic ? builder.CreateAddrSpaceCast(expected, target.value->getType()) : expected;
  call(reader, "atomic_compare_exchange_strong_explicit",
       {target, pointer_to(address, "", of_type(type)), by_value(desired), order(reader, 2), order(reader, 3),
        scope_of_update(reader)});
  return builder.CreateLoad(type, expected);
}

llvm::Value* barrier(Reader& reader) {
  const auto execution = static_cast<spv::Scope>(reader.constant(reader.word(0)));
  const bool is_sub_group = execution == spv::Scope::Subgroup;
  require(is_sub_group || execution == spv::Scope::Workgroup, "its execution scope is not Workgroup or Subgroup");
  const char* function = is_sub_group ? "sub_group_barrier" : "work_group_barrier";
  const Parameter memory = scope(reader, 1);
  if (memory.value == reader.builder.getInt32(is_sub_group ? kSubGroupScope : spir::kWorkGroup))
    return call(reader, function, fences(reader, 2));
  return call(reader, function, {fences(reader, 2), memory});
}

// One that names no memory orders nothing, and OpenCL C does not allow it.
llvm::Value* fence(Reader& reader) {
  const Parameter flags = fences(reader, 1);
  if (flags.value == reader.builder.getInt32(0)) return flags.value;
  return call(reader, "atomic_work_item_fence", {flags, order(reader, 1), scope(reader, 0)});
}

llvm::Value* read_clock(Reader& reader) {
  const auto of = static_cast<spv::Scope>(reader.constant(reader.word(0)));
  return call(reader, llvm::Twine(reader.result()->isVectorTy() ? "clock_read_hilo_" : "clock_read_") +
                          (of == spv::Scope::Subgroup    ? "sub_group"
                           : of == spv::Scope::Workgroup ? "work_group"
                                                         : "device"));
}

}  // namespace

llvm::Value* read_synchronization(Reader& reader) {
  llvm::Type* flag = reader.builder.getInt32Ty();
  switch (reader.current->op) {
    case Op::OpAtomicLoad: return without_operand(reader, "load", reader.result());
    case Op::OpAtomicStore: return with_operand(reader, "store", reader.plain(3));
    case Op::OpAtomicExchange: return with_operand(reader, "exchange", reader.plain(3));
    case Op::OpAtomicCompareExchange:
    case Op::OpAtomicCompareExchangeWeak: return compare_exchange(reader);
    case Op::OpAtomicIIncrement: return with_operand(reader, "fetch_add", one(reader));
    case Op::OpAtomicIDecrement: return with_operand(reader, "fetch_sub", one(reader));
    case Op::OpAtomicIAdd: return with_operand(reader, "fetch_add", reader.integer(3));
    case Op::OpAtomicISub: return with_operand(reader, "fetch_sub", reader.integer(3));
    case Op::OpAtomicSMin: return with_operand(reader, "fetch_min", reader.integer(3), Sign::signed_integers);
    case Op::OpAtomicUMin: return with_operand(reader, "fetch_min", reader.integer(3));
    case Op::OpAtomicSMax: return with_operand(reader, "fetch_max", reader.integer(3), Sign::signed_integers);
    case Op::OpAtomicUMax: return with_operand(reader, "fetch_max", reader.integer(3));
    case Op::OpAtomicAnd: return with_operand(reader, "fetch_and", reader.integer(3));
    case Op::OpAtomicOr: return with_operand(reader, "fetch_or", reader.integer(3));
    case Op::OpAtomicXor: return with_operand(reader, "fetch_xor", reader.integer(3));
    case Op::OpAtomicFAddEXT: return with_operand(reader, "fetch_add", reader.real(3));
    case Op::OpAtomicFMinEXT: return with_operand(reader, "fetch_min", reader.real(3));
    case Op::OpAtomicFMaxEXT: return with_operand(reader, "fetch_max", reader.real(3));
    case Op::OpAtomicFlagTestAndSet: return without_operand(reader, "flag_test_and_set", flag);
    case Op::OpAtomicFlagClear: return without_operand(reader, "flag_clear", flag);
    case Op::OpControlBarrier: return barrier(reader);
    case Op::OpMemoryBarrier: return fence(reader);
    case Op::OpReadClockKHR: return read_clock(reader);
    default: return nullptr;
  }
}

}  // namespace refcl::compiler::spirv
