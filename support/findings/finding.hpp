// A finding is data. Text, JSON, SARIF and suppressions are views of it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/findings/finding_kind.hpp"

namespace refcl::check {

enum class Severity { warning, error };

constexpr std::string_view name_of(Severity severity) { return severity == Severity::error ? "error" : "warning"; }

struct SourceLocation {
  // Takes `text`, `code_point_column` and `ignored` from the whole line, and from the comment lines just above it.
  void quote(std::string_view line_text, std::string_view comments_above = {});

  std::string file;  // as the program's line tables name it
  unsigned line = 0;
  unsigned column = 0;  // in bytes
  unsigned code_point_column = 0;
  std::string text = {};                  // of that line, around the column
  unsigned twins_above = 0;               // earlier lines of its function that have the same text
  std::vector<std::string> ignored = {};  // the words of `refcl: ignore` comments for this line
};

// The module of a frame of Python code.
inline constexpr std::string_view kPythonModule = "<python>";

struct Frame {
  std::string function;  // each may be empty or 0 where the application has no symbols
  std::string file;
  unsigned line = 0;
  std::string module;
  std::uint64_t offset = 0;
  // Only the innermost frame of a stack has these.
  std::string calls = {};  // the OpenCL function
  std::string test = {};
};

struct Process {
  std::uint64_t pid = 0;
  std::string command;

  bool operator==(const Process&) const = default;
};

// One line that explains, with the place in a kernel or in the application that it speaks of.
struct Note {
  std::string text;
  std::optional<SourceLocation> location = std::nullopt;
  std::vector<Frame> stack = {};
};

struct Finding {
  FindingKind kind = FindingKind::api_error;
  Severity severity = Severity::error;
  std::string message;  // "out-of-bounds write of 4 bytes in kernel 'blur'"
  std::string kernel;
  std::optional<SourceLocation> location;
  std::vector<Note> notes;
  std::uint64_t count = 1;
  std::vector<std::string> tests = {};
  std::vector<Process> processes = {};
  std::string fingerprint = {};
};

class FindingSink {
 public:
  // Findings of one kind with the same `site` are one report, whose count grows. Thread-safe.
  virtual void report(const std::string& site, Finding finding) = 0;

  // What used to be at an address where there is nothing now, if that is known. Thread-safe.
  virtual std::vector<Note> history_of(std::uint64_t /*address*/) { return {}; }

 protected:
  ~FindingSink() = default;
};

}  // namespace refcl::check
