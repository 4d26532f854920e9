// What the translations of all instructions share: the meaning of each id so far, and checked access to operands.
//
// LLVM trusts its callers, so nothing reaches it from a module before its type has been checked.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/spir.hpp"
#include "compiler/spirv/binary.hpp"
#include "compiler/spirv/read.hpp"

namespace refcl::compiler::spirv {

struct Type {
  const Instruction* definition = nullptr;
  llvm::Type* value = nullptr;
  llvm::Type* memory = nullptr;  // there a Boolean is a byte, and an image or a sampler is a pointer
  std::uint64_t parts = 1;       // the types that it is made of, each as often as it is named

  bool is_aggregate() const { return value->isAggregateType(); }
};

// Clang keeps structures and arrays in memory, and the checker and the vectorizer rely on that. So such a value is
// either a constant, or the address of a private copy that does not change while the value can be used.
struct Value {
  llvm::Value* ir = nullptr;
  const Type* type = nullptr;
  llvm::BasicBlock* block = nullptr;  // that defines it; null outside functions
};

struct Access {
  llvm::MaybeAlign alignment = {};  // that of the type, if none is given
  bool is_volatile = false;
};

enum class InstructionSet { opencl, debug_literals, debug_100, debug_200, non_semantic };

// An integer image is read or written with one of two functions, as its channel type says at run time.
struct ImageChoice {
  llvm::Value* is_signed;
  llvm::CallInst* signed_call;
  llvm::CallInst* unsigned_call;
};

// The use of a value in another block than its own.
struct DistantUse {
  const Instruction* user;
  Id id;
  llvm::BasicBlock* from;
  llvm::BasicBlock* in;
};

class Reader {
 public:
  Reader(const Binary& binary, const Request& request, llvm::Module& module)
      : binary(binary), request(request), module(module), builder(module.getContext()) {}

  const Binary& binary;
  const Request& request;
  llvm::Module& module;
  llvm::IRBuilder<> builder;
  const Instruction* current = nullptr;

  std::unordered_map<Id, Type> types;
  std::unordered_map<Id, Value> values;
  std::unordered_map<Id, llvm::Function*> functions;
  std::unordered_map<Id, InstructionSet> instruction_sets;
  std::vector<std::pair<llvm::GlobalVariable*, spv::BuiltIn>> builtin_variables;
  std::vector<std::pair<llvm::GlobalObject*, std::string>> internal_names;  // given last, as they must yield
  llvm::DenseMap<llvm::Constant*, llvm::GlobalVariable*> constant_copies;
  bool is_from_opencl_c = false;
  std::uint64_t copied_parts = 0;  // by OpCopyLogical
  // Of the function that is being read.
  std::vector<DistantUse> distant_uses;
  std::vector<ImageChoice> image_choices;

  const Type& type(Id id) const;
  const Type& sized_type(Id id) const;
  const Type& pointee(const Type& pointer) const;
  Value value(Id id);
  std::uint64_t constant(Id id) const;  // of an integer type
  std::uint64_t size_of(const Type& type) const { return module.getDataLayout().getTypeAllocSize(type.memory); }

  // Gives the current instruction its result, which must be of its result type.
  void define(llvm::Value* result);

  // The rest are about the current instruction. Operands are counted from after its result.
  std::uint32_t word(unsigned index) const { return (*current)[index]; }
  const Type& result_type() const { return type(current->type); }
  llvm::Type* result() const { return result_type().value; }
  bool is_decorated(spv::Decoration kind) const { return binary.decoration(current->result, kind).has_value(); }

  Value operand(unsigned index) { return value(word(index)); }
  Value operand(unsigned index, const Type& expected);
  llvm::Value* like(unsigned index, const llvm::Value* other);
  llvm::Value* pointer(unsigned index);
  // Each is a scalar or a vector.
  llvm::Value* integer(unsigned index);
  llvm::Value* real(unsigned index);
  llvm::Value* boolean(unsigned index);
  llvm::Value* plain(unsigned index);                                          // any of those three
  llvm::Value* number(unsigned index, unsigned bits, bool is_signed = false);  // a scalar integer, resized

  // A private variable of the function that is being read.
  llvm::AllocaInst* add_variable(llvm::Type* type);
  llvm::Value* load(const Type& type, llvm::Value* address, Access access = {});
  llvm::Value* store(const Value& value, llvm::Value* address, Access access = {});
  // Of an aggregate, in private memory.
  llvm::Value* address_of(const Value& value);

  // From the form that a value has in memory, and to it.
  llvm::Value* from_memory(const Type& type, llvm::Value* stored);
  llvm::Value* to_memory(const Value& value);
};

inline bool is_integer(const llvm::Type* type) { return type->isIntOrIntVectorTy() && !type->isIntOrIntVectorTy(1); }

// Each translates the current instruction if it is of its group, and returns null if not. It returns the result, or
// for an instruction without one any value.
llvm::Value* read_arithmetic(Reader& reader);
llvm::Value* read_conversion(Reader& reader);
llvm::Value* read_composite(Reader& reader);
llvm::Value* read_memory(Reader& reader);
llvm::Value* read_synchronization(Reader& reader);
llvm::Value* read_group(Reader& reader);
llvm::Value* read_image(Reader& reader);
llvm::Value* read_opencl_std(Reader& reader);  // the current instruction is an OpExtInst of that set

// These return whether the current instruction is of their group.
bool read_type(Reader& reader);
bool read_constant(Reader& reader);

// The part of a structure, an array or a vector.
const Type& part_of(const Reader& reader, const Type& composite, std::uint64_t index);
std::uint64_t part_count(const Type& composite);

// That of the type, or a larger one that the variable or parameter is decorated with.
llvm::Align declared_alignment(const Reader& reader, Id id, const Type& type);

// A value of the result type, which is an aggregate.
llvm::Value* make_aggregate(Reader& reader, llvm::ArrayRef<llvm::Value*> parts);

// "image2d_array" for an OpTypeImage, and its access qualifier.
std::string image_name(const Instruction& type);
spv::AccessQualifier image_access(const Instruction& type);
llvm::FunctionCallee sampler_initializer(llvm::Module& module);
// Once a function's blocks are complete, makes each of Reader::image_choices a branch.
void branch_on_image_choices(Reader& reader);

// What a load from the address gives, if that is a fixed place in a built-in variable; else null.
llvm::Value* load_builtin_variable(Reader& reader, llvm::Value* address, llvm::Type* type);
void add_builtin_variable(Reader& reader, llvm::GlobalVariable& variable, std::uint32_t builtin);
void remove_builtin_variables(Reader& reader);

// Names and linkage of functions and variables. `is_defined` tells whether the module has a body or a value for it.
void name_symbol(Reader& reader, llvm::GlobalObject& symbol, Id id, bool is_defined);
bool is_imported(const Reader& reader, Id id);
void name_kernel(llvm::Function& kernel, const std::string& name);
void name_internal_symbols(Reader& reader);
void read_variable(Reader& reader);  // at module scope

// Makes a kernel of each entry point, once all functions have been read.
void add_kernels(Reader& reader);

}  // namespace refcl::compiler::spirv
