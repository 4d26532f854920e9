#include "runtime/exec/modules.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <cstdlib>
#include <string>

#include "support/error.hpp"
#include "support/journal.hpp"
#include "support/log.hpp"
#include "support/sanitizers.hpp"
#include "support/settings/settings.hpp"

namespace refcl {
namespace {

std::atomic<unsigned> compiler_uses = 0;
std::atomic<bool> compiler_lost = false;

// Resolved as the driver is loaded, because its path may be relative to a folder that the application then leaves.
const std::array<char, PATH_MAX> driver_path = [] {
  std::array<char, PATH_MAX> path = {};
  Dl_info info;
  if (dladdr(&compiler_uses, &info) == 0 || realpath(info.dli_fname, path.data()) == nullptr) path[0] = '\0';
  return path;
}();

// These faults are in the set-up, not in the application, so they are printed unasked.
[[noreturn]] void fail_aloud(cl_int code, const std::string& reason) {
  print_message("error: " + reason);
  throw Error(code, reason);
}

// A library that runs out of memory while it loads ends the process.
void require_room_for(const std::string& path) {
  constexpr std::size_t kRoomToStart = std::size_t{16} << 20;
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return;
  const std::size_t size = static_cast<std::size_t>(status.st_size) + kRoomToStart;
  void* room = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(room != MAP_FAILED, CL_OUT_OF_HOST_MEMORY, "there is no room to load {}", path);
  munmap(room, size);
}

template <class Function>
Function* open_module(std::string_view file, const char* symbol, cl_int code) {
  const std::string_view driver = driver_path.data();
  const std::string path = fmt::format("{}{}", driver.substr(0, driver.rfind('/') + 1), file);
  require_room_for(path);
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* function = library == nullptr ? nullptr : dlsym(library, symbol);
  if (function == nullptr) fail_aloud(code, fmt::format("{}; is refcl installed completely?", dlerror()));
  sanitizers::allow_exceptions();
  return reinterpret_cast<Function*>(function);
}

// By the XDG Base Directory Specification. Empty if there is none.
std::string cache_folder() {
  const Settings& settings = environment().settings;
  if (!settings.caches || !settings.cache_folder.empty()) return settings.cache_folder;
  if (const char* base = std::getenv("XDG_CACHE_HOME"); base != nullptr && base[0] == '/') {
    return fmt::format("{}/refcl", base);
  }
  // sudo may leave HOME as it was, and a .cache that root made there would lock its owner out.
  const char* home = std::getenv("HOME");
  struct stat status = {};
  if (home == nullptr || home[0] != '/' || stat(home, &status) != 0 || status.st_uid != geteuid()) return {};
  return fmt::format("{}/.cache/refcl", home);
}

compiler::Inspection inspection() {
  const Settings& settings = environment().settings;
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string(value != nullptr ? value : "");
  };
  return {.source_folder = settings.dump_folder.empty() ? variable(kCoveredSourcesVariable) : settings.dump_folder,
          .dumps_every_source = !settings.dump_folder.empty(),
          .project_folder = variable(kProjectVariable),
          .coverage_folder = variable(kCoverageVariable),
          .names_for_perf = settings.names_for_perf};
}

}  // namespace

Workers* start_arena_workers(unsigned threads) {
  return open_module<decltype(refcl_start_workers)>("librefcl-workers.so", "refcl_start_workers", CL_OUT_OF_RESOURCES)(
      threads, start_thread);
}

CompilerUse::CompilerUse() noexcept { ++compiler_uses; }
CompilerUse::~CompilerUse() { --compiler_uses; }

compiler::Compiler* CompilerUse::operator->() const {
  if (compiler_lost) {
    fail_aloud(CL_COMPILER_NOT_AVAILABLE,
               "this process was forked while another thread was compiling, so it cannot compile; "
               "fork before the first context, or start the child with exec");
  }
  static compiler::Compiler* const instance = open_module<decltype(refcl_compiler)>(
      "librefcl-compiler.so", "refcl_compiler", CL_COMPILER_NOT_AVAILABLE)(cache_folder().c_str(), inspection());
  return instance;
}

void CompilerUse::note_fork_in_child() noexcept {
  if (compiler_uses != 0) compiler_lost = true;
}

}  // namespace refcl
