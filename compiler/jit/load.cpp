// A program's kernels and variables, each taken from the cache or generated, and loaded, when it is first needed.
#include "compiler/jit/load.hpp"

#include <mutex>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "compiler/cache/integrity.hpp"
#include "compiler/jit/code_generator.hpp"
#include "compiler/jit/host_symbols.hpp"
#include "compiler/jit/loaded_kernel.hpp"
#include "compiler/jit/loaded_object.hpp"
#include "compiler/jit/target.hpp"
#include "compiler/jit/variants.hpp"
#include "compiler/support/deep_stack.hpp"

namespace refcl::compiler::jit {
namespace {

cache::Digest digest_of(const auto&... values) { return cache::digest_of(cache::encode(values...)); }

class LazyExecutable final : public Executable {
 public:
  LazyExecutable(Device device, std::shared_ptr<const Module> module, const cache::Cache& cache, Audience audience)
      : device_(std::move(device)),
        module_(std::move(module)),
        excerpts_(*module_),
        cache_(cache),
        audience_(std::move(audience)),
        program_digest_(digest_of(host_processor(), device_, module_->digest)),
        settings_digest_(digest_of_settings()),
        kernels_(module_->kernels.size()) {
    for (const Kernel& kernel : module_->kernels) kernel_digests_.push_back(digest_of(kernel));
  }

  LaunchCode code(std::size_t index, const abi::Launch& launch) override {
    const Kernel& kernel = module_->kernels.at(index);
    return kernels_[index].find_or_make(device_, kernel, launch, [&](const Specialization& specialization) {
      return load_kernel(index, specialization);
    });
  }

  std::optional<LaunchCode> existing_code(std::size_t index, const abi::Launch& launch) const noexcept override {
    return kernels_[index].find(device_, module_->kernels[index], launch);
  }

  bool is_among_variables(std::uint64_t address) const noexcept override {
    const std::lock_guard lock(variables_mutex_);
    return variables_ != nullptr && variables_->contains(address);
  }

  const abi::HostVariable* host_variable(std::string_view name) override {
    return static_cast<const abi::HostVariable*>(
        program_variables().find(abi::kHostVariablePrefix + std::string(name)));
  }

 private:
  // Only checks quote the source.
  cache::Digest digest_of_settings() const {
    return device_.checks.any() ? digest_of(device_, module_->sources) : digest_of(device_);
  }

  // All that the code of one kernel is made from, or else that of the variables. Reading the whole program for each
  // kernel would take quadratic time.
  void require_intact(std::optional<std::size_t> kernel) const {
    cache::require_digest(digest_of_settings(), settings_digest_);
    if (!kernel) return cache::require_intact(*module_);
    cache::require_digest(digest_of(module_->kernels[*kernel]), kernel_digests_[*kernel]);
    excerpts_.with_kernel(*kernel);
  }

  // The generator's arguments are also the key, so it can depend on none that the key lacks.
  template <class Object, class... Description>
  Object generated(std::string_view kind, std::optional<std::size_t> kernel,
                   Object (*generate)(const Device&, const Excerpts&, Description...),
                   std::type_identity_t<Description>... description) const {
    const cache::Slot slot = cache_.slot(kind, program_digest_, description...);
    if (Object kept; slot.load(kept)) return kept;
    Object made = on_deep_stack([&] {
      require_intact(kernel);
      return generate(device_, excerpts_, description...);
    });
    require_intact(kernel);  // another kernel may have been running
    slot.store(made);
    return made;
  }

  std::unique_ptr<LoadedKernel> load_kernel(std::size_t index, const Specialization& specialization) try {
    KernelObject object = generated("kernel", index, generate_kernel, index, specialization);
    const LoadedObject* variables = object.uses_program_variables ? &program_variables() : nullptr;
    const auto resolve = [&](std::string_view name) {
      const void* variable = variables != nullptr ? variables->find(name) : nullptr;
      return variable != nullptr ? variable : host_symbol(name);
    };
    auto loaded = std::make_unique<LoadedObject>(object.bytes, resolve);
    if (is_debugged(device_, module_->kernels[index])) loaded->show_to_debugger(object.bytes);
    if (audience_.perf) loaded->name_for_perf(module_->kernels[index].name);
    return std::make_unique<LoadedKernel>(std::move(loaded), object.layout, std::move(object.check_tables),
                                          std::move(object.probes), audience_.coverage.get());
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("no code for kernel '" + module_->kernels[index].name + "': " + error.what());
  }

  const void* host_symbol(std::string_view name) const {
    return find_host_symbol(name, target_has_fma(device_.generation.x86_level));
  }

  const LoadedObject& program_variables() {
    const std::lock_guard lock(variables_mutex_);
    if (variables_ == nullptr) {
      variables_ = std::make_unique<LoadedObject>(generated("variables", std::nullopt, generate_program_variables),
                                                  [&](std::string_view name) { return host_symbol(name); });
    }
    return *variables_;
  }

  const Device device_;
  const std::shared_ptr<const Module> module_;
  const Excerpts excerpts_;
  const cache::Cache& cache_;
  const Audience audience_;
  const cache::Digest program_digest_;
  const cache::Digest settings_digest_;
  std::vector<cache::Digest> kernel_digests_;
  mutable std::mutex variables_mutex_;
  std::unique_ptr<LoadedObject> variables_;
  std::vector<Variants> kernels_;
};

}  // namespace

std::unique_ptr<Executable> load(const Device& device, std::shared_ptr<const Module> module, const cache::Cache& cache,
                                 Audience audience) {
  return std::make_unique<LazyExecutable>(device, std::move(module), cache, std::move(audience));
}

}  // namespace refcl::compiler::jit
