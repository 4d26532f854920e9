// --shard K/N: one machine's share of a list of jobs.
#pragma once

#include <string_view>
#include <vector>

namespace refcl::cli {

struct Shard {
  std::size_t number = 1;  // from 1, as CI systems count
  std::size_t count = 1;

  // Throws UsageError unless the text is K/N with 1 <= K <= N.
  static Shard parse(std::string_view text);

  // Jobs are dealt out in turn, because neighbours tend to cost alike.
  template <class Job>
  std::vector<Job> of(const std::vector<Job>& jobs) const {
    std::vector<Job> share;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      if (i % count == number - 1) share.push_back(jobs[i]);
    }
    return share;
  }
};

}  // namespace refcl::cli
