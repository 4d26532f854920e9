// The devices of the refcl that is built into this program, and the observer that takes their launches.
#pragma once

#include <functional>
#include <map>

#include "oracle/replay/command_replay.hpp"
#include "runtime/core/commands/kernel_command.hpp"

namespace refcl::oracle {

inline constexpr std::uint64_t kLargestGroup = 8192;

// One job's view of them. All jobs share the programs and their code.
class Devices {
 public:
  enum class Purpose { check, check_layout, screen, vary, vary_relaxed, vary_in_tiles, vary_relaxed_in_tiles };

  // The first comes before any other OpenCL object.
  Devices();

  // A size of 0 leaves refcl's.
  ReplayDevice& get(Purpose purpose, std::uint64_t sub_group_size);

  // Enqueues a launch on one of these devices, and has `run` called in place of its code.
  using Run = std::function<void(KernelCommand&, Workers&)>;
  static void launch(const ReplayDevice& device, CommandReplay& replay, const trace::Sizes& local, const Run& run);

  static unsigned threads();

  // How often memory or threads have run out for the calling job. What it found meanwhile may be wrong.
  static std::uint64_t shortages();

 private:
  std::map<std::pair<Purpose, std::uint64_t>, ReplayDevice> devices_;
};

const compiler::Kernel& kernel_of(const CommandReplay& replay);

// `handle` is as CommandReplay::handle_of.
Ref<Storage> storage_of(const ReplayDevice& device, const trace::Block& block, const void* handle);

}  // namespace refcl::oracle
