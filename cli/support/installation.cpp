#include "cli/support/installation.hpp"

#include <filesystem>

#include "support/exit_status.hpp"

namespace refcl::cli {
namespace {

std::filesystem::path prefix() { return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path(); }

}  // namespace

std::string python_folder() { return prefix() / "share" / "refcl" / "python"; }

std::string installed_file(std::string_view name) {
  const std::filesystem::path file = prefix() / "lib" / "refcl" / name;
  if (!std::filesystem::exists(file))
    throw UsageError("the installation is incomplete: {} is missing; install refcl again", file.string());
  return file;
}

}  // namespace refcl::cli
