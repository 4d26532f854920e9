// The kinds of memory that the host and kernels know by the same address. The core calls them all SVM, because they
// differ only in who may touch them, and when.
#pragma once

#include <string_view>

namespace refcl {

enum class SvmKind {
  buffer,  // of clSVMAlloc
  host_usm,
  device_usm,
  shared_usm,
  system,  // the application's own memory
};

inline bool is_usm(SvmKind kind) { return kind != SvmKind::buffer && kind != SvmKind::system; }

inline std::string_view name_of(SvmKind kind) {
  switch (kind) {
    case SvmKind::buffer: return "SVM allocation";
    case SvmKind::host_usm: return "USM host allocation";
    case SvmKind::device_usm: return "USM device allocation";
    case SvmKind::shared_usm: return "USM shared allocation";
    case SvmKind::system: break;
  }
  return "block of host memory";
}

inline std::string_view article_of(SvmKind kind) { return kind == SvmKind::buffer ? "an" : "a"; }

class SvmKinds {
 public:
  bool has(SvmKind kind) const { return (bits_ & bit_of(kind)) != 0; }
  void set(SvmKind kind, bool is_in) { bits_ = is_in ? bits_ | bit_of(kind) : bits_ & ~bit_of(kind); }

 private:
  static unsigned bit_of(SvmKind kind) { return 1U << static_cast<unsigned>(kind); }

  unsigned bits_ = 0;
};

}  // namespace refcl
