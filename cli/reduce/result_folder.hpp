// The folder that `refcl reduce` keeps its best launch in.
#pragma once

#include <filesystem>

#include "oracle/reduce/candidate.hpp"

namespace refcl::cli {

class ResultFolder {
 public:
  // Throws UsageError if a file of the user's would be replaced. It makes and changes nothing.
  explicit ResultFolder(std::filesystem::path path);

  // `program` is a folder with the candidate's C program. Throws UsageError.
  void replace(const oracle::Candidate& candidate, const std::filesystem::path& program);

 private:
  const std::filesystem::path path_;
  std::vector<std::filesystem::path> written_;
};

// "global size 16 by 4, local size 8 by 1"
std::string shape_of(const trace::Launch& launch);

}  // namespace refcl::cli
