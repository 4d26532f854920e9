#include "oracle/replay/replay_device.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <sstream>

#include "oracle/trace/options.hpp"
#include "support/error.hpp"
#include "support/guarded.hpp"
#include "support/queries.hpp"

namespace refcl::oracle {
namespace {

using trace::Obstacle;
using trace::Unit;

constexpr std::size_t kMostPrograms = 64;

std::string first_error(const std::string& log) {
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("error") != std::string::npos) return line;
  }
  return log.substr(0, log.find('\n'));
}

// A driver's own options could name files to write, and another driver would refuse them.
trace::Program adapted(trace::Program program, bool with_macros, std::string_view more_options) {
  std::string prelude;
  for (const auto& [name, is_defined, value] : std::exchange(program.macros, {})) {
    prelude += fmt::format("#undef {}\n", name);
    if (is_defined) prelude += fmt::format("#define {} {}\n", name, value);
  }
  for (Unit& unit : program.units) {
    unit.options = trace::portable_options(unit.options, unit.text.find("#include") != std::string::npos);
    if (unit.form != Unit::Form::source) continue;
    unit.options += more_options;
    if (with_macros) unit.text = prelude + "#line 1\n" + unit.text;
  }
  program.link_options = trace::portable_options(program.link_options, false);
  return program;
}

}  // namespace

bool is_shortage(cl_int code) {
  return code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES || code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

void require_success(cl_int code, std::string_view function) {
  if (code == CL_SUCCESS) return;
  const std::string message = fmt::format("{} failed with {}", function, error_name(code));
  if (is_shortage(code)) throw Shortage(message);
  throw Obstacle(message);
}

struct ReplayDevice::Programs {
  struct Entry {
    std::mutex building;
    std::shared_ptr<Executable> executable;
    std::string obstacle;
  };

  Guarded<std::map<trace::Content, std::shared_ptr<Entry>>> shared;
  // By process and build.
  Guarded<std::map<std::pair<std::uint64_t, std::uint64_t>, std::shared_ptr<Executable>>> with_variables;
};

ReplayDevice::ReplayDevice(cl_device_id device, bool imitates, cl_command_queue_properties queue_properties)
    : device_(device),
      imitates_(imitates),
      context_(REFCL_CREATE(Context, clCreateContext, nullptr, 1, &device, nullptr, nullptr)),
      queue_(REFCL_CREATE(CommandQueue, clCreateCommandQueue, context(), device, queue_properties)),
      programs_(std::make_shared<Programs>()) {}

ReplayDevice ReplayDevice::with_own_queue() const {
  ReplayDevice other = *this;
  other.queue_ = REFCL_CREATE(CommandQueue, clCreateCommandQueue, context(), device_, 0);
  return other;
}

std::shared_ptr<Executable> ReplayDevice::executable(const trace::Reader& reader, const trace::Step& step) {
  const trace::Launch& launch = step.command.launch;
  const auto entry = programs_->shared.with_lock([&](auto& entries) {
    if (const auto known = entries.find(launch.program); known != entries.end()) return known->second;
    if (entries.size() == kMostPrograms) entries.erase(entries.begin());  // the one that came first in the trace
    return entries[launch.program] = std::make_shared<Programs::Entry>();
  });
  const std::scoped_lock lock(entry->building);
  const std::pair build_key(step.process, launch.build);
  if (auto own = programs_->with_variables.with_lock(
          [&](auto& builds) { return builds.contains(build_key) ? builds[build_key] : nullptr; }))
    return own;
  if (!entry->executable && entry->obstacle.empty()) {
    try {
      auto built = std::make_shared<Executable>(build(reader.program(launch), step.device));
      if (built->has_variables) {
        return programs_->with_variables.with_lock(
            [&](auto& builds) { return builds.try_emplace(build_key, built).first->second; });
      }
      entry->executable = std::move(built);
    } catch (const Shortage&) {
      throw;
    } catch (const Obstacle& obstacle) {
      entry->obstacle = obstacle.what();
    }
  }
  if (!entry->executable) throw Obstacle(entry->obstacle);
  return entry->executable;
}

void ReplayDevice::forget(const trace::Step& step) {
  programs_->with_variables.with_lock([&](auto& builds) { builds.erase({step.process, step.command.launch.build}); });
}

Executable ReplayDevice::build(const trace::Program& program, const trace::Device& recorded) const {
  // A device without `double` takes every constant for a `float`.
  const std::string options = !imitates_            ? " -cl-kernel-arg-info"
                              : recorded.has_double ? ""
                                                    : " -cl-single-precision-constant";
  std::optional<Obstacle> first_obstacle;
  for (const bool with_macros : {true, false}) {
    if (with_macros && (!imitates_ || program.macros.empty())) continue;
    // Some drivers take their newest language when none is named.
    for (const std::string_view version : {"", " -cl-std=CL3.0"}) {
      if (!version.empty() && trace::has_option(program, "-cl-std=")) continue;
      try {
        Executable executable = {.recipe = adapted(program, with_macros, std::string(version) + options)};
        executable.program = build_as_it_is(executable.recipe);
        executable.has_variables = value_from<size_t>(clGetProgramBuildInfo, executable.program.get(), device_,
                                                      CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE) != 0;
        if (imitates_ && !with_macros && !program.macros.empty())
          executable.note =
              "refcl cannot build the branches that the driver's predefined macros select, so it ran others";
        return executable;
      } catch (const Shortage&) {
        throw;
      } catch (const Obstacle& obstacle) {
        if (!first_obstacle) first_obstacle = obstacle;
      }
    }
  }
  throw Obstacle(*first_obstacle);
}

Owned<cl_program> ReplayDevice::build_as_it_is(const trace::Program& program) const {
  std::vector<Owned<cl_program>> parts;
  std::vector<cl_program> handles;
  for (const Unit& unit : program.units) {
    cl_program part = handles.emplace_back(parts.emplace_back(create(unit)).get());
    const char* options = unit.options.c_str();
    if (!program.is_linked) {
      require_built(clBuildProgram(part, 1, &device_, options, nullptr, nullptr), part);
      return parts.back();
    }
    if (unit.form != Unit::Form::binary)
      require_built(clCompileProgram(part, 1, &device_, options, 0, nullptr, nullptr, nullptr, nullptr), part);
  }
  cl_int code = CL_SUCCESS;
  cl_program linked = clLinkProgram(context(), 1, &device_, program.link_options.c_str(),
                                    static_cast<cl_uint>(handles.size()), handles.data(), nullptr, nullptr, &code);
  if (linked == nullptr) require_success(code, "clLinkProgram");
  Owned<cl_program> result(linked, clReleaseProgram);
  require_built(code, linked);
  return result;
}

Owned<cl_program> ReplayDevice::create(const Unit& unit) const {
  const char* text = unit.text.c_str();
  const size_t size = unit.text.size();
  if (unit.form == Unit::Form::source)
    return REFCL_CREATE(Program, clCreateProgramWithSource, context(), 1, &text, &size);
  try {
    const auto* bytes = reinterpret_cast<const unsigned char*>(text);
    if (unit.form == Unit::Form::binary)
      return REFCL_CREATE(Program, clCreateProgramWithBinary, context(), 1, &device_, &size, &bytes, nullptr);
    if (text_from(clGetDeviceInfo, device_, CL_DEVICE_IL_VERSION).empty()) throw Obstacle("it takes no SPIR-V");
    return REFCL_CREATE(Program, clCreateProgramWithIL, context(), text, size);
  } catch (const Shortage&) {
    throw;
  } catch (const Obstacle&) {
    throw Obstacle(unit.form == Unit::Form::binary
                       ? "its program came from another driver's binary, and the trace has no source for it; turn off "
                         "or empty the application's cache of programs, and record again"
                       : "its program came as SPIR-V, which this driver does not take");
  }
}

void ReplayDevice::require_built(cl_int code, cl_program program) const {
  if (code == CL_SUCCESS || is_shortage(code)) return require_success(code, "building its program");
  const std::string line = first_error(text_from(clGetProgramBuildInfo, program, device_, CL_PROGRAM_BUILD_LOG));
  throw Obstacle(fmt::format("its program does not build here: {}", line.empty() ? error_name(code) : line));
}

}  // namespace refcl::oracle
