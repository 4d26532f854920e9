// The form that a kernel has between the passes, and the intrinsics (builtins/intrinsics.h) that it stands on.
//
// The item function does the work of one work-item. It returns abi::kReturned until it is cut into regions.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/IRBuilder.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "compiler/ir/spir.hpp"

namespace refcl::compiler {

// The item function's parameters. The pointers are those of abi::RegionFunction, in the same places.
enum Parameter : unsigned { kGroup, kArguments, kUniforms, kSaved, kIdX, kIdY, kIdZ, kLinearId, kRegion };

struct ParameterIntrinsic {
  const char* name;
  Parameter parameter;
};

inline constexpr std::array<ParameterIntrinsic, 5> kParameterIntrinsics = {{{"__refcl_group", kGroup},
                                                                            {"__refcl_local_id_x", kIdX},
                                                                            {"__refcl_local_id_y", kIdY},
                                                                            {"__refcl_local_id_z", kIdZ},
                                                                            {"__refcl_local_linear_id", kLinearId}}};
inline constexpr const char* kSubGroupSizeIntrinsic = "__refcl_sub_group_size";
inline constexpr const char* kWorkGroupBarrier = "__refcl_work_group_barrier";
inline constexpr const char* kSubGroupBarrier = "__refcl_sub_group_barrier";

// The stack that the item function's variables may take, and again that all other functions' may take together.
inline constexpr std::uint64_t kStackBudget = 128 << 10;

llvm::Function& create_item_function(llvm::Module& module);

// A function of the type abi::RegionFunction.
llvm::Function& create_region_function(llvm::Function& item, const llvm::Twine& name);

// A function with the item function's parameters up to kIdZ, which then are the ids of a tile's first work-item, and
// after them those of vectorize::TileParameter.
llvm::Function& create_tile_function(llvm::Function& item);

// The parameter kArguments of any of those three kinds of function, or else null.
const llvm::Argument* argument_block(const llvm::Function& function);

// The address of the refcl_group or a local id, in any function, before `bind_work_item`.
llvm::Value* call_intrinsic(llvm::IRBuilder<>& builder, Parameter parameter);

// A field of a structure that the host fills in.
llvm::Value* load_field(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* base, std::size_t offset,
                        const llvm::Twine& name = "");

// Whether an instruction of the item function loads from the group, the arguments or the checker's table of objects,
// which never change.
bool is_launch_constant(const llvm::Instruction& instruction);

bool is_work_group_barrier(const llvm::Instruction& instruction);
bool is_sub_group_barrier(const llvm::Instruction& instruction);
bool is_barrier(const llvm::Instruction& instruction);

}  // namespace refcl::compiler
