// The two ways in which working with a trace goes wrong.
#pragma once

#include <stdexcept>
#include <string>

namespace refcl::trace {

// The file is no trace, or not a sound one. Nothing more can be read.
struct Damage : std::runtime_error {
  explicit Damage(const std::string& what,
                  const char* advice = "copy it again from where it was recorded, or record anew")
      : std::runtime_error(what), advice(advice) {}

  const char* advice;
};

// One command cannot be run here. The others still can.
struct Obstacle : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace refcl::trace
