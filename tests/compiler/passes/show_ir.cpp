// show_ir FILE KERNEL STAGE [OPTIONS]: builds an OpenCL C file or a .spv file, and prints one kernel's IR at a stage of
// the compiler. Code is for this processor, and for buffers that do not overlap.
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Target/TargetMachine.h>

#include <map>

#include "compiler/jit/target.hpp"
#include "compiler/passes/lower/passes.hpp"
#include "compiler/passes/pipeline.hpp"
#include "compiler/support/deep_stack.hpp"
#include "support/extensions.hpp"
#include "tests/compiler/frontend/fixture.hpp"

namespace refcl::compiler {
namespace {

constexpr const char* kUsage = R"(usage: show_ir FILE KERNEL STAGE[:XxY] [OPTIONS]
  frontend   as Clang leaves it, and as a program binary holds it
  quick      after the passes, for a small launch
  scalar     the same, optimized
  vector     the same, in tiles where the cost model expects a gain
  bounded    vector code that checks only bounds
  checked    quick code with all kernel checks
  screened   vector code that only tells whether a launch needs that
  varied     quick code with the hooks of `refcl compare`
Work-groups are 64x1 unless X and Y, powers of two, say otherwise.
)";

struct Stage {
  std::optional<Specialization> form;  // none if no pass runs
  Checks checks;
  Variation variation = Variation::none;
};

Specialization optimized(Specialization::Form form, bool screens = false) {
  return {
      .form = form, .has_small_ids = true, .has_apart_buffers = true, .has_small_buffers = true, .screens = screens};
}

void set_group_size(Specialization& form, unsigned x, unsigned y) {
  form.sides = {{{std::min(x, 64U), std::min(x, 64U)}, {std::min(y, 16U), std::min(y, 16U)}}};
  form.local_size = {x, y, 1};
}

constexpr Checks kAllChecks = {true, true, true, true, true, true, true, true};

const std::map<std::string_view, Stage> kStages = {
    {"frontend", {}},
    {"quick", {.form = Specialization()}},
    {"scalar", {.form = optimized(Specialization::Form::scalar)}},
    {"vector", {.form = optimized(Specialization::Form::vector)}},
    {"bounded", {.form = optimized(Specialization::Form::vector), .checks = {.bounds = true}}},
    {"checked", {.form = Specialization(), .checks = kAllChecks}},
    {"screened", {.form = optimized(Specialization::Form::vector, true), .checks = kAllChecks}},
    {"varied", {.form = Specialization(), .variation = Variation::standard}},
};

void show(const char* path, const std::string& name, const Stage& stage, std::string_view options) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) throw std::runtime_error(std::string(path) + ": " + file.getError().message());
  Device device = full_device();
  device.extensions.clear();
  for (const Extension& extension : extension_table()) {
    device.extensions.emplace_back(extension.name);
    device.features.insert(device.features.end(), extension.options.begin(), extension.options.end());
  }
  const std::shared_ptr<const Module> program =
      module_of(llvm::StringRef(path).ends_with(".spv")
                    ? frontend::read_il(device, Step::build, {(*file)->getBuffer().str()}, options)
                    : frontend::build(device, (*file)->getBuffer(), options));
  const auto kernel = std::ranges::find(program->kernels, name, &Kernel::name);
  if (kernel == program->kernels.end()) throw std::runtime_error("the program has no kernel '" + name + "'");

  device.checks = stage.checks;
  device.generation.variation = stage.variation;
  on_deep_stack([&] {
    llvm::LLVMContext context;
    const auto ir = llvm::cantFail(llvm::parseBitcodeFile({program->bitcode, path}, context));
    if (stage.form) {
      passes::lower_kernel(*ir, *kernel, program->sources, device, *stage.form, *jit::create_target_machine(0));
    } else {
      passes::keep_kernel(*ir, *ir->getFunction(name));
    }
    llvm::outs() << *ir;
  });
}

}  // namespace
}  // namespace refcl::compiler

int main(int count, char** arguments) try {
  using namespace refcl::compiler;
  const auto [name, sizes] = llvm::StringRef(count >= 4 ? arguments[3] : "").split(':');
  const auto [columns, rows] = (sizes.empty() ? "64x1" : sizes).split('x');
  unsigned x = 0;
  unsigned y = 0;
  if (count > 5 || !kStages.contains(name) || columns.getAsInteger(10, x) || rows.getAsInteger(10, y) ||
      !llvm::isPowerOf2_32(x) || !llvm::isPowerOf2_32(y)) {
    llvm::errs() << kUsage;
    return 2;
  }
  Stage stage = kStages.at(name);
  if (stage.form && stage.form->form != Specialization::Form::quick) set_group_size(*stage.form, x, y);
  show(arguments[1], arguments[2], stage, count == 5 ? arguments[4] : "");
} catch (const std::runtime_error& error) {
  llvm::errs() << "show_ir: " << error.what() << "\n";
  return 1;
}
