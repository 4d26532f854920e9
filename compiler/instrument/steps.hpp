// The steps of the instrumentation, in the order in which add_checks.cpp takes them. Each has a file of its name.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <vector>

#include "compiler/abi/check_tables.hpp"

namespace llvm {
class CallInst;
class Function;
class Instruction;
class MemTransferInst;
class Module;
class Value;
}  // namespace llvm

namespace refcl::compiler::instrument {

class Frame;
class Signatures;

// source_types.cpp: keeps the type of each access, and where a structure that is copied has padding.
void keep_source_types(llvm::Function& function);
abi::check::AccessType access_type_of(const llvm::Instruction& access);
void for_each_padding(const llvm::MemTransferInst& copy,
                      llvm::function_ref<void(std::uint64_t offset, std::uint64_t size)> visit);

// subscripts.cpp: notes where an array inside another object is subscripted and accessed at once, as in `s.a[i] = 0`.
// That can be told from `&s.a[i]`, which may be past the array, only before variables become registers.
void mark_subscripts(llvm::Function& function);
void for_each_subscript(llvm::Value& pointer, llvm::function_ref<void(llvm::Value* index, std::uint64_t extent)> visit);

// Gives an access through a cast pointer into a variable the alignment of its type.
void restore_alignments(llvm::Function& function);

// Makes a load of some components of a vector in shared memory touch no others.
void narrow_loads(llvm::Function& function);

// scopes.cpp: notes the variables whose address is kept or passed on, which shows only before promotion.
void mark_escaping_variables(llvm::Function& function);
bool is_escaping_variable(const llvm::Value& variable);
// After promotion: whether the function may leave its caller with the address of a private variable.
bool may_pass_out_private_pointer(const llvm::Function& function);

// Turns variables whose address is not taken into registers, which start with an "unwritten" value.
void promote_variables(llvm::Function& function);
bool is_unwritten_value(const llvm::Value& value);

// seed_reads.cpp: notes the reads that abi::check::Site::is_seed describes.
void mark_seed_reads(llvm::Function& function);
bool is_seed_read(const llvm::Instruction& access);
// Its loop replaces the value, whatever that was.
bool is_overwritten_unseen(const llvm::Instruction& read);

// As abi::check::Tables::written_arguments.
std::vector<bool> written_arguments(const llvm::Function& kernel);

// Tells the checker of barriers, fences, atomic operations and asynchronous copies.
void check_synchronization(Frame& frame, const Signatures& signatures);

// Brings the accesses that built-ins make through their pointers to the line of the call.
void expose_accesses(Frame& frame);
bool is_async_access(const llvm::Instruction& access);

// Gives each pointer its object and each value its states, and checks wherever they are used.
void instrument_values(Frame& frame, const Signatures& signatures);

// Leaves a screened kernel with no call of the exact checker.
void replace_exact_hooks(llvm::Module& module, const abi::check::Tables& tables);

}  // namespace refcl::compiler::instrument
