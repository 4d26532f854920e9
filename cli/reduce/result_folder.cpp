#include "cli/reduce/result_folder.hpp"

#include <fmt/format.h>

#include <fstream>

#include "cli/support/outputs.hpp"
#include "support/exit_status.hpp"
#include "support/words.hpp"

namespace refcl::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kKernelFile = "kernel.cl";
constexpr std::string_view kMark = "// Reduced by refcl: ";

}  // namespace

std::string shape_of(const trace::Launch& launch) {
  const auto sizes = [&](const trace::Sizes& all) {
    return fmt::format("{}", fmt::join(std::span(all).first(launch.dimensions), " by "));
  };
  return fmt::format("global size {}, {}{}", sizes(launch.global),
                     launch.local[0] != 0 ? "local size " + sizes(launch.local) : "any local size",
                     launch.offset != trace::Sizes() ? ", offset " + sizes(launch.offset) : "");
}

ResultFolder::ResultFolder(fs::path path) : path_(std::move(path)) {
  const fs::path kernel = path_ / kKernelFile;
  std::error_code ignored;
  if (fs::exists(path_, ignored) && !fs::is_directory(path_, ignored))
    throw UsageError("'{}' is not a folder; name one with -o", path_.string());
  if (!fs::exists(fs::symlink_status(kernel, ignored))) return;
  std::string line;
  if (fs::is_regular_file(kernel, ignored)) std::getline(std::ifstream(kernel), line);
  if (!line.starts_with(kMark))
    throw UsageError("'{}' exists and is not from 'refcl reduce'; remove it, or name another folder with -o",
                     kernel.string());
}

void ResultFolder::replace(const oracle::Candidate& candidate, const fs::path& program) try {
  const std::string& options = candidate.program.units.front().options;
  std::ofstream kernel(program / kKernelFile);
  kernel << kMark << shape_of(candidate.command.launch) << (options.empty() ? "" : "; built with " + printable(options))
         << ".\n"
         << candidate.source() << std::flush;
  if (!kernel) throw UsageError("cannot write in '{}'", program.string());

  make_output_folder("-o", path_);
  for (const fs::path& file : std::exchange(written_, {})) fs::remove(file);
  for (const fs::directory_entry& file : fs::directory_iterator(program)) {
    // A link in the folder could lead out of it.
    fs::remove(written_.emplace_back(path_ / file.path().filename()));
    fs::copy_file(file, written_.back());
  }
} catch (const fs::filesystem_error& error) {
  throw UsageError("cannot write in '{}': {}; name another folder with -o", path_.string(), error.code().message());
}

}  // namespace refcl::cli
