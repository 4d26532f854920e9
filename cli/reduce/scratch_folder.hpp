// A temporary folder that is removed with its contents.
#pragma once

#include <filesystem>

namespace refcl::cli {

class ScratchFolder {
 public:
  // Throws UsageError.
  explicit ScratchFolder(std::string_view subcommand);
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::filesystem::path path;
};

}  // namespace refcl::cli
