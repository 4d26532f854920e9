// A program: its source or SPIR-V, and for each device the state of its last build, compile or link.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/compiler.hpp"
#include "runtime/core/context/context.hpp"
#include "runtime/storage/storage.hpp"
#include "support/guarded.hpp"

namespace refcl {

using SharedModule = std::shared_ptr<const compiler::Module>;

// The attachment of a storage that stands for a variable at program scope.
struct ProgramVariable {};

// An executable module with its program-scope variables and code. Commands keep it beyond the program's next build.
class LoadedModule {
 public:
  LoadedModule(const Device& device, SharedModule module);
  ~LoadedModule();

  const std::vector<compiler::Kernel>& kernels() const { return module_->kernels; }

  // Generates the code if no launch like this one has come before.
  compiler::LaunchCode code(std::size_t kernel, const abi::Launch& launch);

  bool is_among_variables(std::uint64_t address) const { return executable_->is_among_variables(address); }

  // Null unless the host may reach a variable by that name.
  const abi::HostVariable* host_variable(std::string_view name);

  // The same for each call with a variable's address, so that observers can attach to it what they know of its bytes.
  Ref<Storage> storage_of_variable(void* address, std::size_t size) const;

 private:
  const SharedModule module_;
  std::unique_ptr<compiler::Executable> executable_;
  mutable Guarded<std::map<void*, Ref<Storage>>> variables_;
};

struct Build {
  cl_build_status status = CL_BUILD_NONE;
  std::string options;
  std::string log;
  SharedModule module;                   // the program's binary for the device, if it has one
  std::shared_ptr<LoadedModule> loaded;  // if that is an executable, and was built
};

class Program final : public Object {
 public:
  static constexpr Kind kKind = Kind::program;

  Program(const Ref<Context>& context, std::string source);
  // Throws CL_INVALID_VALUE unless the module is well-formed.
  Program(const Ref<Context>& context, compiler::IlProgram il);
  // One binary for each device.
  Program(Ref<Context> context, Devices devices, std::vector<SharedModule> binaries);
  // Empty, for link() to fill.
  Program(Ref<Context> context, Devices devices);

  Context& context() const { return *context_; }
  const Devices& devices() const { return devices_; }
  const std::optional<std::string>& source() const { return source_; }
  std::string_view il() const { return il_; }  // empty unless it was made from SPIR-V

  // Sets a specialization constant for the builds that follow. Throws what clSetProgramSpecializationConstant returns.
  void specialize(std::uint32_t id, std::size_t size, const void* value);

  // The device's place in devices(). Throws CL_INVALID_DEVICE.
  std::size_t index_of(const Device& device) const;

  // A snapshot, by device.
  std::vector<Build> builds() const;

  // Each throws if it cannot start, and has then changed nothing, except that the log names a refused option.
  // Otherwise it sets the status and log of the devices, and returns false if it failed for one.
  bool build(const Devices& devices, const std::string& options);
  bool compile(const Devices& devices, const std::string& options, std::span<const compiler::SourceFile> headers);
  bool link(std::span<const Ref<Program>> inputs, const std::string& options);

  // A program cannot be built again while it has kernels, so each kernel holds one of these.
  class Attachment {
   public:
    // Throws CL_INVALID_PROGRAM_EXECUTABLE if no device has an executable.
    explicit Attachment(Ref<Program> program);
    Attachment(const Attachment& other) : Attachment(other.program_) {}
    Attachment& operator=(const Attachment&) = delete;
    ~Attachment();

    Program& program() const { return *program_; }
    // By device; null where there is none.
    const std::vector<std::shared_ptr<LoadedModule>>& executables() const { return executables_; }
    const std::vector<compiler::Kernel>& kernels() const;

   private:
    const Ref<Program> program_;
    std::vector<std::shared_ptr<LoadedModule>> executables_;
  };

 private:
  struct State {
    std::vector<Build> builds;
    std::size_t kernels = 0;
    std::map<std::uint32_t, std::uint64_t> constants = {};
  };

  compiler::Result read_il(const Device& device, compiler::Step step, const std::string& options) const;
  bool run_step(compiler::Step step, const Devices& devices, const std::string& options,
                const std::function<compiler::Result(const Device&)>& make_module);
  void note_refused_options(std::span<const std::size_t> indices, const std::string& options,
                            const std::string& reason);

  const Ref<Context> context_;
  const Devices devices_;
  const std::optional<std::string> source_;
  const std::string il_;
  std::map<std::uint32_t, std::size_t> constant_sizes_;  // fixed once it is made
  const std::vector<SharedModule> binaries_;             // those that it was created with
  Guarded<State> state_;
};

}  // namespace refcl
