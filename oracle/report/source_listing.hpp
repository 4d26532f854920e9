// A program's source for the page, with the line numbers that findings use.
#pragma once

#include <string>
#include <vector>

#include "oracle/trace/model.hpp"

namespace refcl::oracle {

class SourceListing {
 public:
  explicit SourceListing(const trace::Program& program);

  std::string whole() const;

  // Empty if the definition cannot be found, as when a macro makes it.
  std::string of_kernel(std::string_view name) const;

 private:
  struct Line {
    std::uint64_t number;  // 0 for one that is not the program's own
    std::string text;
  };

  std::string html(std::size_t begin, std::size_t end) const;

  std::vector<Line> lines_;
};

}  // namespace refcl::oracle
