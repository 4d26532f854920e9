// Files that the build links into the compiler (see refcl_embed), so that it needs none on the machine.
#pragma once

#include <string_view>

// Defines `std::string_view name()`. The bytes are 8-aligned, and a zero byte follows them.
#define REFCL_DECLARE_EMBEDDED(name)                  \
  extern "C" const char name##_begin[], name##_end[]; \
  inline std::string_view name() { return {name##_begin, name##_end}; }

// clang-format off
#define REFCL_DEFINE_EMBEDDED(name, path)             \
  asm(".pushsection .rodata." #name ", \"a\"\n"       \
      ".global " #name "_begin, " #name "_end\n"      \
      ".hidden " #name "_begin, " #name "_end\n"      \
      ".balign 8\n"                                   \
      #name "_begin: .incbin \"" path "\"\n"          \
      #name "_end: .byte 0\n"                         \
      ".popsection")
// clang-format on
