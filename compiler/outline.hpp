// The ways in which a program's source can be made simpler, as Clang's syntax tree shows them, for `refcl reduce`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/module.hpp"

namespace refcl::compiler {

// It is likely to leave a program that builds, but seldom one with the same meaning.
struct Edit {
  enum class Kind : std::uint8_t {
    comment,       // or a #line
    conditionals,  // all of them give way to the branches that are taken
    slice,         // a variable or a function goes, with all that uses it, and with what uses those
    statement,     // that declares nothing, is removed
    unused,        // a declaration or a macro
    initializer,   // becomes 0
    control,       // a branch, a loop or a block gives way to what is in it
    pragma,
    macro,       // one use is replaced with the definition
    parameter,   // of the kernel, which is unused
    expression,  // becomes one of its operands, or a constant
  };

  struct Part {
    std::size_t begin;
    std::size_t end;
    std::string text = {};
  };

  Kind kind;
  std::vector<Part> parts;
  unsigned parameter = 0;
};

struct Outline {
  // Within a kind in the order of the source, with a construct before its parts. The largest slice is first.
  std::vector<Edit> edits;
  // Warnings of undefined behaviour that no run shows, such as a missing `return` or two changes that nothing orders.
  unsigned warnings = 0;
};

}  // namespace refcl::compiler

// In librefcl-compiler.so. Returns false if the source does not build.
extern "C" [[gnu::visibility("default")]] bool refcl_outline(const refcl::compiler::Device& device,
                                                             std::string_view source, std::string_view options,
                                                             std::string_view kernel,
                                                             refcl::compiler::Outline& outline);
