// What the `refcl` command asks of refcl-judge, and the arguments of the form --NAME=VALUE that carry it.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <vector>

#include "support/words.hpp"

namespace refcl::oracle {

struct JudgeRequest {
  std::string trace = {};
  std::string shown_as = {};  // empty for a trace that is not kept
  std::uint64_t ulps = 0;
  double absolute = 0;
  double relative = 0;

  // For `refcl compare`.
  std::string report = {};
  std::string junit = {};
  std::string only = {};
  std::uint64_t shard = 1;
  std::uint64_t shards = 1;
  unsigned jobs = 0;
  bool is_strict = false;
  std::string caveat = {};  // what went wrong with the recording

  // For `refcl extract`, which is meant if there is a folder.
  std::uint64_t command = 0;
  std::string folder = {};

  // For `refcl reduce`: the file for the Survey of the first command.
  std::string survey = {};

  std::vector<std::string> words() const {
    std::vector<std::string> words;
    for_each_field(
        *this, [&](std::string_view name, const auto& value) { words.push_back(fmt::format("--{}={}", name, value)); });
    return words;
  }

  // Nothing if a word is not understood, or no trace is named.
  static std::optional<JudgeRequest> parse(const std::vector<std::string_view>& words) {
    JudgeRequest request;
    for (const std::string_view word : words) {
      bool is_understood = false;
      for_each_field(request, [&](std::string_view name, auto& value) {
        const std::string start = fmt::format("--{}=", name);
        if (word.starts_with(start)) is_understood = read(word.substr(start.size()), value);
      });
      if (!is_understood) return std::nullopt;
    }
    return request.trace.empty() ? std::nullopt : std::optional(request);
  }

 private:
  static void for_each_field(auto& request, auto visit) {
    visit("trace", request.trace);
    visit("shown-as", request.shown_as);
    visit("ulps", request.ulps);
    visit("absolute", request.absolute);
    visit("relative", request.relative);
    visit("report", request.report);
    visit("junit", request.junit);
    visit("only", request.only);
    visit("shard", request.shard);
    visit("shards", request.shards);
    visit("jobs", request.jobs);
    visit("strict", request.is_strict);
    visit("caveat", request.caveat);
    visit("command", request.command);
    visit("folder", request.folder);
    visit("survey", request.survey);
  }

  template <class Value>
  static bool read(std::string_view text, Value& value) {
    if constexpr (std::is_same_v<Value, std::string>) {
      value = text;
      return true;
    } else if constexpr (std::is_same_v<Value, bool>) {
      value = text == "true";
      return value || text == "false";
    } else {
      return parse_number(text, value);
    }
  }
};

}  // namespace refcl::oracle
