#include "oracle/judge/surveying.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>

#include "oracle/judge/reference.hpp"
#include "support/exit_status.hpp"

namespace refcl::oracle {
namespace {

// The build has loaded the library already.
decltype(&refcl_outline) find_outliner() {
  const auto path = std::filesystem::read_symlink("/proc/self/exe").replace_filename("librefcl-compiler.so");
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* function = library != nullptr ? dlsym(library, "refcl_outline") : nullptr;
  if (function == nullptr) throw UsageError("{}; is refcl installed completely?", dlerror());
  return reinterpret_cast<decltype(&refcl_outline)>(function);
}

// The build puts the driver's macros before the source.
void leave_out_prelude(std::vector<compiler::Edit>& edits, std::size_t size) {
  std::erase_if(edits, [&](compiler::Edit& edit) {
    std::erase_if(edit.parts, [&](const compiler::Edit::Part& part) { return part.begin < size; });
    for (compiler::Edit::Part& part : edit.parts) {
      part.begin -= size;
      part.end -= size;
    }
    return edit.parts.empty();
  });
}

}  // namespace

Survey survey(const trace::Reader& reader, const trace::Step& step) try {
  const trace::Launch& launch = step.command.launch;
  Devices devices;
  const Outcome outcome = Reference(devices).check(
      {reader, step, reader.before(step), reader.after(step), std::vector<Runs>(step.command.blocks.size())});
  if (!outcome.findings.empty()) return {"it has undefined behaviour: " + outcome.findings.front().message};
  if (Devices::shortages() != 0) return {"the judge ran out of memory or other resources"};

  const trace::Unit& built = outcome.executable->recipe.units.front();
  cl_device_id device = devices.get(Devices::Purpose::check, launch.sub_group_size).handle();
  compiler::Outline outline;
  if (!find_outliner()(static_cast<Device&>(*Lookup::find(device, Kind::device).object).for_compiler(), built.text,
                       built.options, launch.kernel, outline)) {
    return {"its source cannot be parsed"};
  }
  leave_out_prelude(outline.edits, built.text.size() - reader.program(launch).units.front().text.size());

  Survey result = {.warnings = outcome.reports + outline.warnings, .edits = std::move(outline.edits)};
  for (const Usage& usage : outcome.usage) {
    result.stores |= !usage.written.empty() || !usage.atomic.empty();
    const Runs used = usage.read | usage.written | usage.atomic;
    result.used.push_back(used.empty() ? 0 : used.runs().back().end);
  }
  return result;
} catch (const trace::Obstacle& obstacle) {
  return {obstacle.what()};
}

}  // namespace refcl::oracle
