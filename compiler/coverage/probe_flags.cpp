#include "compiler/coverage/probe_flags.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <fstream>

#include "compiler/cache/encoding.hpp"

namespace refcl::compiler::coverage {
namespace {

[[noreturn]] void fail(int error, const std::string& path) {
  throw std::system_error(error, std::generic_category(), "cannot write '" + path + "'");
}

// The blocks are allocated first, since a full disk would otherwise raise SIGBUS.
std::span<std::uint8_t> map_flags(const std::string& path, std::size_t size) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) fail(errno, path);
  int error = posix_fallocate(file, 0, static_cast<off_t>(size));
  void* address = error == 0 ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  if (error == 0 && address == MAP_FAILED) error = errno;
  close(file);
  if (error != 0) fail(error, path);
  return {static_cast<std::uint8_t*>(address), size};
}

}  // namespace

ProbeFlags::ProbeFlags(const std::string& stem, const abi::coverage::Map& map) {
  const std::string temporary = stem + '.' + std::to_string(gettid());
  if (!(std::ofstream(temporary, std::ios::binary) << cache::encode(map) << std::flush)) fail(errno, temporary);
  std::filesystem::rename(temporary, stem + abi::coverage::kMapExtension);
  if (map.probe_count != 0) flags_ = map_flags(stem + abi::coverage::kFlagsExtension, map.probe_count);
}

ProbeFlags::~ProbeFlags() {
  if (!flags_.empty()) munmap(flags_.data(), flags_.size());
}

void ProbeFlags::merge(std::span<const abi::coverage::Probe> probes, const std::byte* own_flags) const noexcept {
  for (const abi::coverage::Probe probe : probes) {
    const std::atomic_ref flag(flags_[probe]);
    if (*own_flags++ != std::byte{0} && flag.load(std::memory_order_relaxed) == 0)
      flag.store(1, std::memory_order_relaxed);
  }
}

}  // namespace refcl::compiler::coverage
