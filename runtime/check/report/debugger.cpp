#include "runtime/check/report/debugger.hpp"

#include <fstream>
#include <string>

#include "support/settings/settings.hpp"

namespace refcl::check {
namespace {

bool is_traced() {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("TracerPid:")) return line != "TracerPid:\t0";
  }
  return false;
}

}  // namespace

bool reports_at_once() {
  static const bool answer = environment().settings.debugs || environment().settings.halts_on_error || is_traced();
  return answer;
}

}  // namespace refcl::check

[[gnu::noinline]] void refcl_on_finding() { asm volatile("" ::: "memory"); }
