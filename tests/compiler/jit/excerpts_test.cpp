// How much of a program is read for one kernel. large_program_test.cpp runs the kernels of such programs.
#include "compiler/jit/excerpts.hpp"

#include <fmt/core.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>

#include <set>

#include "tests/compiler/frontend/fixture.hpp"

namespace refcl::compiler::jit {
namespace {

// Each kernel reads a table of its own, and the one that `prologue` defines.
std::shared_ptr<const Module> program_of(int kernels, std::string prologue = "constant int shared[] = {1, 2};") {
  for (int i = 0; i < kernels; ++i) {
    prologue += fmt::format(
        "constant int own{0}[] = {{{0}, 1}}; kernel void k{0}(global int* p) {{ *p = own{0}[*p] + shared[*p]; }}\n", i);
  }
  return built(prologue);
}

size_t kernels_in(const llvm::Module& ir) {
  return llvm::count_if(ir,
                        [](const llvm::Function& f) { return f.getCallingConv() == llvm::CallingConv::SPIR_KERNEL; });
}

class ExcerptOf : public ::testing::TestWithParam<int> {};

TEST_P(ExcerptOf, HasItsKernelAndFewOthers) {
  const auto module = program_of(GetParam());
  const Excerpts excerpts(*module);
  for (size_t index = module->kernels.size(); index-- > 0;) {
    llvm::LLVMContext context;
    const auto ir = llvm::cantFail(llvm::getLazyBitcodeModule({excerpts.with_kernel(index), "excerpt"}, context));
    ASSERT_NE(ir->getFunction(module->kernels[index].name), nullptr) << index;
    ASSERT_LE(kernels_in(*ir), 64U) << index;
    ASSERT_EQ(ir->global_size(), kernels_in(*ir) + 1) << index;
  }
}

INSTANTIATE_TEST_SUITE_P(Kernels, ExcerptOf, ::testing::Values(1, 64, 65, 200, 1031));

TEST(Excerpts, AreTheSameInAnyOrder) {
  const auto module = program_of(200);
  const Excerpts after_others(*module);
  after_others.with_kernel(0);
  after_others.with_kernel(199);
  EXPECT_EQ(after_others.with_kernel(100), Excerpts(*module).with_kernel(100));
}

TEST(Excerpts, DoNotMultiplyALargeTableThatAllKernelsShare) {
  std::string table = "constant int shared[] = {";
  for (int i = 0; i < 100'000; ++i) table += fmt::format("{},", i);
  const auto module = program_of(100, table + "};");
  const Excerpts excerpts(*module);
  std::set<const char*> copies;
  for (size_t index = 0; index < module->kernels.size(); ++index) copies.insert(excerpts.with_kernel(index).data());
  EXPECT_THAT(copies, ElementsAre(module->bitcode.data()));
}

}  // namespace
}  // namespace refcl::compiler::jit
