// One launch with all that it starts from, and the changes that make it smaller.
#pragma once

#include <span>

#include "compiler/outline.hpp"
#include "oracle/trace/reader.hpp"

namespace refcl::oracle {

struct Candidate {
  // Throws UsageError unless the step is a launch of a program with one source.
  static Candidate of(const trace::Reader& reader, const trace::Step& step);

  // As a trace whose one command has not finished. Throws std::system_error.
  void write(const std::string& path) const;

  const std::string& source() const { return program.units.front().text; }
  std::uint64_t lines() const;
  std::size_t hash() const;

  // The edits are of its source. One that lies within another is left out.
  Candidate edited(std::span<const compiler::Edit> edits) const;
  // With its lines indented by their braces.
  Candidate indented() const;

  trace::Device device;
  trace::Program program;
  trace::Command command;
  trace::Snapshot before;
};

// Each of these returns the boldest change first.
std::vector<Candidate> with_fewer_items(const Candidate& candidate);
// `used` is as in a Survey.
std::vector<Candidate> with_shorter_buffers(const Candidate& candidate, const std::vector<std::uint64_t>& used);
std::vector<Candidate> with_plainer_data(const Candidate& candidate, std::size_t block);

}  // namespace refcl::oracle
