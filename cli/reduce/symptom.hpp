// How a driver fails on a program that is well defined.
#pragma once

#include "cli/support/process.hpp"

namespace refcl::cli {

struct Symptom {
  enum class Kind { none, wrong_result, refused_build, broken_rule, crash, hang };

  // From the end of refcl-replay or refcl-fuzz. None if the driver may be right, as when it lacks memory.
  static Symptom of(const Finished& finished, Seconds limit);

  bool operator==(const Symptom& other) const { return kind == other.kind && gist == other.gist; }

  // Such as "wrong result".
  std::string_view name() const;
  std::string sentence() const;

  Kind kind = Kind::none;
  std::string gist = {};  // of the driver's message, or the rule: what another program with this fault would show too
  std::string evidence = {};
};

}  // namespace refcl::cli
