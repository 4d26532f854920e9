// How a behaviour case is declared, and what it rests on.
#pragma once

#include <string_view>
#include <vector>

namespace refcl::conformance {

// The section of the specification that requires a behaviour. Sections go by title: their numbers differ between
// editions.
struct Basis {
  std::string_view section;
};

// refcl's own promise, where the specification leaves the behaviour open.
constexpr Basis kReference{};

namespace required {
constexpr Basis kExecutionModel{"API, Execution Model"};
constexpr Basis kDevices{"API, Querying Devices"};
constexpr Basis kContexts{"API, Contexts"};
constexpr Basis kQueues{"API, Command-Queues"};
constexpr Basis kCreatingBuffers{"API, Creating Buffer Objects"};
constexpr Basis kTransfers{"API, Reading, Writing and Copying Buffer Objects"};
constexpr Basis kFilling{"API, Filling Buffer Objects"};
constexpr Basis kMapping{"API, Mapping Buffer Objects"};
constexpr Basis kImages{"API, Image Objects"};
constexpr Basis kMemoryObjects{"API, Memory Objects"};
constexpr Basis kReleasingMemory{"API, Retaining and Releasing Memory Objects"};
constexpr Basis kMappedRegions{"API, Accessing Mapped Regions of a Memory Object"};
constexpr Basis kSvm{"API, Shared Virtual Memory"};
constexpr Basis kSamplers{"API, Sampler Objects"};
constexpr Basis kPrograms{"API, Program Objects"};
constexpr Basis kBuilding{"API, Building Program Executables"};
constexpr Basis kLinking{"API, Separate Compilation and Linking of Programs"};
constexpr Basis kKernels{"API, Kernel Objects"};
constexpr Basis kExecutingKernels{"API, Executing Kernels"};
constexpr Basis kEvents{"API, Event Objects"};
constexpr Basis kMarkers{"API, Markers, Barriers and Waiting for Events"};
constexpr Basis kProfiling{"API, Profiling Operations on Memory Objects and Kernels"};
constexpr Basis kFlush{"API, Flush and Finish"};
constexpr Basis kHostThreads{"API, Multiple Host Threads"};
constexpr Basis kArithmetic{"OpenCL C, Arithmetic Operators"};
constexpr Basis kFloatPragmas{"OpenCL C, Floating-point Macros and Pragmas"};
constexpr Basis kSynchronization{"OpenCL C, Synchronization Functions"};
}  // namespace required

struct Case {
  std::string_view name;  // group/behaviour
  Basis basis;
  std::string_view statement;
  void (*body)();
  bool may_hang_gpu = false;  // its kernel may never end there, or it may take the device down
};

bool register_case(const Case& test);

// Group by group, the failures that the project starts from first.
std::vector<Case> all_cases();

}  // namespace refcl::conformance

// CASE(name, basis, statement[, .may_hang_gpu = true]) { body }
#define CASE(...) CASE_ON_LINE(__LINE__, __VA_ARGS__)
#define CASE_ON_LINE(line, ...) DEFINE_CASE(line, __VA_ARGS__)
#define DEFINE_CASE(line, name_, basis_, statement_, ...)                                                 \
  void case_##line();                                                                                     \
  const bool registered_##line = register_case(                                                           \
      {.name = (name_), .basis = (basis_), .statement = (statement_), .body = case_##line, __VA_ARGS__}); \
  void case_##line()
