#include "support/findings/baseline.hpp"

#include <fmt/core.h>

#include <sstream>
#include <stdexcept>

#include "support/findings/finding_json.hpp"
#include "support/findings/fingerprint.hpp"
#include "support/text_file.hpp"

namespace refcl {

std::map<std::string, std::size_t> load_baseline(const std::string& path) {
  constexpr std::size_t kMostBytes = std::size_t{256} << 20;
  std::map<std::string, std::size_t> fingerprints;
  std::istringstream lines(read_text_file(path, kMostBytes));
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    if (line.find_first_not_of(" \t") == std::string::npos) continue;
    const std::optional<check::Finding> finding = check::from_json_line(line);
    if (!finding) {
      throw std::runtime_error(
          fmt::format("{}:{}: this is no finding; a baseline has one on each line, as 'refcl check --report "
                      "FILE.jsonl' writes them",
                      path, number));
    }
    ++fingerprints[finding->fingerprint.empty() ? check::fingerprint_of(*finding) : finding->fingerprint];
  }
  return fingerprints;
}

}  // namespace refcl
