// The passes that only a screened kernel gets, in their order. Each is in a file of its name.
#pragma once

#include <vector>

#include "compiler/abi/check_tables.hpp"
#include "compiler/module.hpp"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace refcl::compiler::passes {

// Stops the kernel where it would do what cannot be taken back or followed: print, or loop by a `goto`.
void stop_where_unscreenable(llvm::Module& module);

// Replaces an access's check in each iteration of a loop by one check of its whole range, before the loop.
void hoist_access_checks(llvm::Function& function);

// Drops the checks that repeat an earlier one of their block, and makes one test of each block's expectations.
void merge_checks(llvm::Function& function);

// Makes one check of a block's accesses at equal distances.
void join_access_checks(llvm::Function& function);

// As abi::check::Tables::uses.
std::vector<abi::check::ObjectUse> object_uses(const llvm::Module& module, const abi::check::Tables& tables,
                                               const Kernel& kernel);

// Turns the tests into branches.
void lower_tests(llvm::Module& module);

}  // namespace refcl::compiler::passes
