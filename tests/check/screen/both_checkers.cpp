#include "tests/check/screen/both_checkers.hpp"

#include <CL/cl_ext.h>
#include <gmock/gmock.h>

#include <cstring>
#include <map>
#include <numeric>

#include "runtime/check/kernel/byte_states.hpp"
#include "runtime/check/launch/kernel_checker.hpp"
#include "runtime/check/screen/screened_launch.hpp"
#include "runtime/core/context/compiler_checks.hpp"
#include "runtime/core/context/observer.hpp"
#include "runtime/core/context/platform.hpp"
#include "runtime/profile/profile_text.hpp"

namespace refcl::check {
namespace {

constexpr unsigned kBuffers = 3;

// The bytes of each buffer, and then their states.
using Snapshot = std::vector<std::string>;

using Storages = std::array<Ref<Storage>, kBuffers>;

Snapshot snapshot_of(const Storages& storages) {
  Snapshot snapshot;
  for (unsigned argument = 0; argument < kBuffers; ++argument) {
    const Storage& storage = *storages[argument];
    const auto* states = reinterpret_cast<const char*>(kernel::states_unless_written(storage));
    snapshot.emplace_back(reinterpret_cast<const char*>(storage.data()), storage.size());
    snapshot.push_back(states != nullptr ? std::string(states, storage.size()) : std::string(storage.size(), '\xff'));
  }
  return snapshot;
}

void restore(const Storages& storages, const Snapshot& snapshot) {
  for (unsigned argument = 0; argument < kBuffers; ++argument) {
    const Storage& storage = *storages[argument];
    std::memcpy(storage.data(), snapshot[2 * argument].data(), storage.size());
    std::memcpy(kernel::states_of(storage), snapshot[2 * argument + 1].data(), storage.size());
  }
}

// For each storage and the argument that led there, if any, a digit for the ways in which each byte was touched.
auto digits_of(const Footprint& footprint) {
  std::map<std::pair<const Storage*, std::string>, std::string> digits;
  for (const Touched& touched : footprint) {
    std::string& bytes = digits[{touched.storage.get(), touched.argument}];
    bytes.resize(touched.storage->size(), '0');
    for (std::size_t byte = 0; byte < bytes.size(); ++byte) {
      bytes[byte] =
          static_cast<char>(bytes[byte] | (touched.read.contains(byte) ? 1 : 0) |
                            (touched.written.contains(byte) ? 2 : 0) | (touched.atomic.contains(byte) ? 4 : 0));
    }
  }
  return digits;
}

class Comparison final : public Observer, FindingSink {
 public:
  static Comparison& instance() {
    static Comparison& comparison = *new Comparison;  // observers outlive the process's destructors
    return comparison;
  }

  Verdicts run(const Trial& trial) {
    const auto [device, context, queue] = device_for(trial.tile_width);
    const char* text = trial.source.c_str();
    cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, "-cl-std=CL3.0 -w", nullptr, nullptr), CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, "k", nullptr);
    const bool has_usm = trial.memory != Trial::Memory::buffers;
    const std::size_t size = sizeof(int) * trial.words;
    std::array<void*, kBuffers> memories = {};
    for (unsigned index = 0; index < kBuffers; ++index) {
      std::vector<int> values(trial.words);
      if (index == 1) std::iota(values.begin(), values.end(), 0);
      memories[index] =
          has_usm ? std::memcpy(clDeviceMemAllocINTEL(context, device, nullptr, size, 0, nullptr), values.data(), size)
                  : clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, values.data(), nullptr);
    }
    given_ = {memories[trial.is_in_place ? 1 : 0], memories[1], memories[2]};
    cl_uint next = 0;
    if (trial.memory == Trial::Memory::usm_members) {
      clSetKernelArg(kernel, next++, sizeof given_, static_cast<const void*>(given_.data()));
    } else {
      for (void* const& memory : given_) {
        has_usm ? clSetKernelArgMemPointerINTEL(kernel, next++, memory)
                : clSetKernelArg(kernel, next++, sizeof memory, static_cast<const void*>(&memory));
      }
    }
    clSetKernelArg(kernel, next, 2 * sizeof(int) * trial.local_size[0] * trial.local_size[1], nullptr);
    clSetKernelArg(kernel, next + 1, sizeof(int), &trial.n);
    verdicts_ = {};
    EXPECT_EQ(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, trial.global_size.data(), trial.local_size.data(), 0,
                                     nullptr, nullptr),
              CL_SUCCESS);
    clFinish(queue);
    for (void* memory : memories)
      has_usm ? clMemFreeINTEL(context, memory) : clReleaseMemObject(static_cast<cl_mem>(memory));
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    return verdicts_;
  }

 private:
  using Handles = std::tuple<cl_device_id, cl_context, cl_command_queue>;

  Comparison() { add_observer(*this); }

  Handles device_for(unsigned tile_width) {
    if (devices_.contains(tile_width)) return devices_[tile_width];
    const auto tiering = tile_width == 1 ? compiler::Tiering::scalar_at_once : compiler::Tiering::vector_at_once;
    const Device& added = Platform::instance().add_device(load_profile("cpu"), compiler_checks(kinds_), {}, tiering,
                                                          tile_width == 1 ? 0 : tile_width);
    auto* device = static_cast<cl_device_id>(added.handle());
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    return devices_[tile_width] = {device, context,
                                   clCreateCommandQueueWithProperties(context, device, nullptr, nullptr)};
  }

  bool run_launch(CommandEvent& /*event*/, KernelCommand& launch, Workers& workers) override {
    KernelChecker checker(kinds_, *this);
    Storages storages;
    for (unsigned index = 0; index < kBuffers; ++index) {
      const Ref<Memory>& buffer = launch.targets()[index].memory;
      storages[index] = buffer ? Ref(&buffer->storage()) : launch.context().svm().find(given_[index]);
    }
    for (const unsigned argument : {1U, 2U}) {
      Storage& storage = *storages[argument];
      checker.mark_initialized(storage, Region::linear(storage.data(), storage.size()));
    }
    const Snapshot before = snapshot_of(storages);
    screen::AtomicUpdates updates(launch);
    const std::optional<Footprint> footprint = screen::run_screened(launch, workers, kinds_, updates);
    const Snapshot screened = snapshot_of(storages);
    restore(storages, before);
    const Footprint exact = checker.run_exactly(launch, workers);

    verdicts_.screen_passed = footprint.has_value();
    if (!footprint) {
      EXPECT_TRUE(screened == before) << "the screen stopped, and left a change";
      return true;
    }
    EXPECT_THAT(verdicts_.findings, testing::IsEmpty()) << "the screen passed";
    EXPECT_TRUE(screened == snapshot_of(storages)) << "the results or their states differ";
    EXPECT_TRUE(digits_of(*footprint) == digits_of(exact)) << "the footprints differ";
    return true;
  }

  void report(const std::string& /*site*/, Finding finding) override {
    verdicts_.findings.emplace_back(name_of(finding.kind));
  }

  const FindingKinds kinds_ = FindingKinds::all();
  std::map<unsigned, Handles> devices_;
  std::array<void*, kBuffers> given_ = {};  // handles or addresses
  Verdicts verdicts_;
};

}  // namespace

Verdicts run_both_checkers(const Trial& trial) { return Comparison::instance().run(trial); }

}  // namespace refcl::check
