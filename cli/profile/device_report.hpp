// What a device answers to the queries that a profile is made from, whether its driver was asked or clinfo printed it.
#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace refcl::cli {

// A query of the platform, of the device or of a kernel. Their numbers do not overlap.
struct Query {
  enum class Form {
    text,
    names,     // of extensions or features
    versions,  // of OpenCL C, each as a cl_version
    number,    // or a truth value
    sizes,
    bits,
  };

  cl_uint id;
  Form form;
  std::string_view name;   // in the headers, and in clinfo's raw and JSON output
  std::string_view label;  // in its usual output
  int part = -1;           // where that line has several numbers, which of them
};

// A query has a further row for each other label that some release of clinfo gives it.
std::span<const Query> query_table();

// A query without an answer is in none of the maps.
struct DeviceReport {
  std::map<cl_uint, std::string> texts;
  std::map<cl_uint, std::vector<std::string>> names;
  std::map<cl_uint, std::vector<std::uint64_t>> numbers;  // of all other forms
  std::optional<std::vector<cl_image_format>> image_formats;
  std::vector<std::string> left_out;

  bool has(cl_uint query) const { return texts.contains(query) || names.contains(query) || numbers.contains(query); }

  // Empty or zero if there is no answer.
  std::string text(cl_uint query) const { return texts.contains(query) ? texts.at(query) : ""; }
  std::vector<std::string> names_of(cl_uint query) const {
    return names.contains(query) ? names.at(query) : std::vector<std::string>();
  }
  std::vector<std::uint64_t> list(cl_uint query) const {
    return numbers.contains(query) ? numbers.at(query) : std::vector<std::uint64_t>();
  }
  std::uint64_t number(cl_uint query) const { return list(query).empty() ? 0 : list(query).front(); }
};

}  // namespace refcl::cli
