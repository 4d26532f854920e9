#include "runtime/core/program/program.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/exec/modules.hpp"
#include "support/error.hpp"

namespace refcl {
namespace {

using compiler::Module;
using compiler::Step;

cl_int invalid_options_code(Step step) {
  switch (step) {
    case Step::build: return CL_INVALID_BUILD_OPTIONS;
    case Step::compile: return CL_INVALID_COMPILER_OPTIONS;
    case Step::link: return CL_INVALID_LINKER_OPTIONS;
  }
  return CL_INVALID_VALUE;
}

// The objects and libraries that the programs have for the device: one from each, or none at all.
std::vector<SharedModule> link_inputs(std::span<const Ref<Program>> programs, const Device& device) {
  std::vector<SharedModule> modules;
  for (const Ref<Program>& program : programs) {
    if (std::ranges::count(program->devices(), &device) == 0) continue;
    const Build build = program->builds()[program->index_of(device)];
    require(build.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION, "an input program is still being compiled");
    if (build.module && build.module->kind != Module::Kind::executable) modules.push_back(build.module);
  }
  require(modules.empty() || modules.size() == programs.size(), CL_INVALID_OPERATION,
          "only {} of the {} input programs hold a compiled object or a library", modules.size(), programs.size());
  return modules;
}

}  // namespace

LoadedModule::LoadedModule(const Device& device, SharedModule module) : module_(std::move(module)) {
  executable_ = CompilerUse()->load(device.for_compiler(), module_);
}

LoadedModule::~LoadedModule() {
  const CompilerUse use;
  executable_.reset();
}

compiler::LaunchCode LoadedModule::code(std::size_t kernel, const abi::Launch& launch) {
  if (const std::optional<compiler::LaunchCode> known = executable_->existing_code(kernel, launch)) return *known;
  const std::string name = "code for " + kernels()[kernel].name;
  const Activity activity(Activity::Kind::build, name);
  const CompilerUse use;
  return executable_->code(kernel, launch);
}

const abi::HostVariable* LoadedModule::host_variable(std::string_view name) {
  const CompilerUse use;
  return executable_->host_variable(name);
}

Ref<Storage> LoadedModule::storage_of_variable(void* address, std::size_t size) const {
  return variables_.with_lock([&](auto& variables) {
    Ref<Storage>& storage = variables[address];
    if (!storage) {
      storage = Storage::borrow(address, size);
      storage->attachments().get<ProgramVariable>();
    }
    return storage;
  });
}

Program::Program(const Ref<Context>& context, std::string source)
    : Object(kKind),
      context_(context),
      devices_(context->devices()),
      source_(std::move(source)),
      state_({std::vector<Build>(devices_.size())}) {}

Program::Program(const Ref<Context>& context, compiler::IlProgram il)
    : Object(kKind),
      context_(context),
      devices_(context->devices()),
      il_(std::move(il.bytes)),
      state_({.builds = std::vector<Build>(devices_.size()), .constants = std::move(il.constants)}) {
  compiler::IlSummary summary = CompilerUse()->examine_il(il_);
  require(summary.fault.empty(), CL_INVALID_VALUE, "{}", summary.fault);
  constant_sizes_ = std::move(summary.constant_sizes);
}

Program::Program(Ref<Context> context, Devices devices, std::vector<SharedModule> binaries)
    : Object(kKind), context_(std::move(context)), devices_(std::move(devices)), binaries_(std::move(binaries)) {
  state_.with_lock([&](State& state) {
    state.builds.resize(devices_.size());
    for (std::size_t i = 0; i < binaries_.size(); ++i) state.builds[i].module = binaries_[i];
  });
}

Program::Program(Ref<Context> context, Devices devices) : Program(std::move(context), std::move(devices), {}) {}

std::size_t Program::index_of(const Device& device) const {
  const auto found = std::ranges::find(devices_, &device);
  require(found != devices_.end(), CL_INVALID_DEVICE, "the device is not one of the program's");
  return static_cast<std::size_t>(found - devices_.begin());
}

std::vector<Build> Program::builds() const {
  return state_.with_lock([](const State& state) { return state.builds; });
}

void Program::specialize(std::uint32_t id, std::size_t size, const void* value) {
  require(!il_.empty(), CL_INVALID_PROGRAM, "the program was not made from SPIR-V");
  const auto known = constant_sizes_.find(id);
  require(known != constant_sizes_.end(), CL_INVALID_SPEC_ID, "the module has no specialization constant {}", id);
  std::uint64_t bits = 0;
  require(size == known->second && size <= sizeof bits, CL_INVALID_VALUE,
          "constant {} has {} bytes, and spec_size is {}", id, known->second, size);
  require(value != nullptr, CL_INVALID_VALUE, "spec_value is null");
  std::memcpy(&bits, value, size);
  state_.with_lock([&](State& state) { state.constants[id] = bits; });
}

compiler::Result Program::read_il(const Device& device, Step step, const std::string& options) const {
  const compiler::IlProgram program{il_, state_.with_lock([](const State& state) { return state.constants; })};
  return CompilerUse()->read_il(device.for_compiler(), step, program, options);
}

bool Program::build(const Devices& devices, const std::string& options) {
  require(source_ || !il_.empty() || !binaries_.empty(), CL_INVALID_OPERATION,
          "a program that clLinkProgram made cannot be built");
  return run_step(Step::build, devices, options, [&](const Device& device) -> compiler::Result {
    if (source_) return CompilerUse()->build(device.for_compiler(), *source_, options);
    if (!il_.empty()) return read_il(device, Step::build, options);
    return CompilerUse()->rebuild(device.for_compiler(), binaries_[index_of(device)], options);
  });
}

bool Program::compile(const Devices& devices, const std::string& options,
                      std::span<const compiler::SourceFile> headers) {
  require(source_ || !il_.empty(), CL_INVALID_OPERATION, "the program has no source and no SPIR-V");
  return run_step(Step::compile, devices, options, [&](const Device& device) {
    if (!source_) return read_il(device, Step::compile, options);
    return CompilerUse()->compile(device.for_compiler(), *source_, options, headers);
  });
}

bool Program::link(std::span<const Ref<Program>> inputs, const std::string& options) {
  Devices devices;
  std::vector<std::vector<SharedModule>> modules;
  for (Device* device : devices_) {
    modules.push_back(link_inputs(inputs, *device));
    if (!modules.back().empty()) devices.push_back(device);
  }
  require(!devices.empty(), CL_INVALID_OPERATION, "the input programs hold no compiled object or library");
  return run_step(Step::link, devices, options, [&](const Device& device) {
    return CompilerUse()->link(device.for_compiler(), modules[index_of(device)], options);
  });
}

bool Program::run_step(Step step, const Devices& devices, const std::string& options,
                       const std::function<compiler::Result(const Device&)>& make_module) {
  std::vector<std::size_t> indices;
  indices.reserve(devices.size());
  for (const Device* device : devices) indices.push_back(index_of(*device));
  for (const Device* device : devices) {
    if (const auto reason = CompilerUse()->refuse_options(device->for_compiler(), step, options)) {
      note_refused_options(indices, options, *reason);
      fail(invalid_options_code(step), "{}", *reason);
    }
  }

  std::vector<Build> results(devices.size(), {.status = CL_BUILD_ERROR, .options = options});
  std::vector<Build> replaced(devices.size(), {.status = CL_BUILD_IN_PROGRESS, .options = options});
  const auto exchange_with = [&](State& state, std::vector<Build>& builds) {
    for (std::size_t i = 0; i < indices.size(); ++i) std::swap(state.builds[indices[i]], builds[i]);
  };
  state_.with_lock([&](State& state) {
    require(state.kernels == 0, CL_INVALID_OPERATION, "the program still has {} kernels", state.kernels);
    for (const std::size_t index : indices) {
      require(state.builds[index].status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
              "an earlier build of the program has not ended");
    }
    exchange_with(state, replaced);
  });

  // However the step ends, the program is not left in progress.
  const auto store_results = [&] { state_.with_lock([&](State& state) { exchange_with(state, results); }); };
  const Activity activity(Activity::Kind::build, step == Step::build     ? "build"
                                                 : step == Step::compile ? "compile"
                                                                         : "link");
  bool succeeded = true;
  try {
    for (std::size_t i = 0; i < devices.size(); ++i) {
      auto [module, log] = make_module(*devices[i]);
      Build& build = results[i];
      build.log = std::move(log);
      if (module && module->kind == Module::Kind::executable) {
        build.loaded = std::make_shared<LoadedModule>(*devices[i], module);
      }
      if (module) build.status = CL_BUILD_SUCCESS;
      succeeded = succeeded && module;
      build.module = module || binaries_.empty() ? module : binaries_[indices[i]];
    }
  } catch (...) {
    store_results();
    throw;
  }
  store_results();
  return succeeded;
}

// Applications print the log after any failure. What an earlier step has made stays usable.
void Program::note_refused_options(std::span<const std::size_t> indices, const std::string& options,
                                   const std::string& reason) {
  state_.with_lock([&](State& state) {
    for (const std::size_t index : indices) {
      Build& build = state.builds[index];
      if (build.status == CL_BUILD_IN_PROGRESS) continue;
      build.log = fmt::format("error: {}\n", reason);
      if (build.status == CL_BUILD_SUCCESS) continue;
      build.status = CL_BUILD_ERROR;
      build.options = options;
    }
  });
}

Program::Attachment::Attachment(Ref<Program> program) : program_(std::move(program)) {
  program_->state_.with_lock([&](State& state) {
    for (const Build& build : state.builds) executables_.push_back(build.loaded);
    require(std::ranges::any_of(executables_, [](const auto& loaded) { return loaded != nullptr; }),
            CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built successfully");
    ++state.kernels;
  });
}

Program::Attachment::~Attachment() {
  program_->state_.with_lock([](State& state) { --state.kernels; });
}

const std::vector<compiler::Kernel>& Program::Attachment::kernels() const {
  return (*std::ranges::find_if(executables_, [](const auto& loaded) { return loaded != nullptr; }))->kernels();
}

}  // namespace refcl
