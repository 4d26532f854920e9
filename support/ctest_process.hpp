// CTest does not tell a process the name of its test. So the driver says how the test was started, and the command
// looks that up in CTest's list.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace refcl {

struct CTestProcess {
  std::uint64_t pid = 0;
  std::string ctest;  // its executable
  std::vector<std::string> ctest_words;
  std::string build_folder;
  std::vector<std::string> test_words;            // of the ancestor that CTest started
  std::vector<std::size_t> variable_hashes = {};  // of each NAME=VALUE that it was given, since values may be secrets

  NLOHMANN_DEFINE_TYPE_INTRUSIVE(CTestProcess, pid, ctest, ctest_words, build_folder, test_words, variable_hashes)
};

}  // namespace refcl
