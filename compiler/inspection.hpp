// What the compiler makes known to the tools that look at kernels from outside: editors, coverage reports and perf.
#pragma once

#include <string>

namespace refcl::compiler {

// Folders are absolute, or empty for none.
struct Inspection {
  // With one, line tables name files that can be opened, and a source that is in no file is written there.
  std::string source_folder;
  bool dumps_every_source = false;  // with its options, also if it is in a file or does not build
  std::string project_folder;       // searched for the files of sources, besides the process's own folders
  std::string coverage_folder;      // see abi/coverage.hpp
  bool names_for_perf = false;
};

}  // namespace refcl::compiler
