#include "cli/reduce/scratch_folder.hpp"

#include <cstring>

#include "support/exit_status.hpp"

namespace refcl::cli {

namespace fs = std::filesystem;

ScratchFolder::ScratchFolder(std::string_view subcommand) {
  std::error_code error;
  std::string name = fs::temp_directory_path(error) / fmt::format("refcl-{}-XXXXXX", subcommand);
  if (error || mkdtemp(name.data()) == nullptr)
    throw UsageError("cannot make a temporary folder: {}; set TMPDIR", error ? error.message() : std::strerror(errno));
  path = fs::absolute(name);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

}  // namespace refcl::cli
