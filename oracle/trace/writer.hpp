// Appends to a trace. Several threads may share a writer, and several processes a file.
//
// Nothing is buffered: each frame is one write, so a crash loses none that came before it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "oracle/trace/encoding.hpp"
#include "support/output_file.hpp"

struct ZSTD_CCtx_s;

namespace refcl::trace {

enum class FrameKind : std::uint32_t;

// Every function throws std::system_error if the file cannot be written.
class Writer {
 public:
  // Starts the file afresh, with no process in it.
  static void create(const std::string& path);

  // Around a recording. A trace that has the first mark and lacks the second is cut short, wherever it ends.
  static void open_recording(const std::string& path);
  static void close_recording(const std::string& path, const Closing& closing);

  // Adds this process to a file that `create` has started.
  explicit Writer(const std::string& path);

  Content store(std::string_view bytes);
  Content store(const Structure auto& structure) { return store(encode(structure)); }

  // The same for bytes that are elsewhere. They are fetched in pieces that stay in the processor's cache.
  using Fetch = std::function<void(std::uint64_t offset, std::span<char> to)>;
  Content store(std::uint64_t size, const Fetch& fetch);

  // These fill in the process.
  void add(Start start);
  void add(Finish finish);
  void add(Release release);

  void add(const Refusal& refusal);

 private:
  Writer(const std::string& path, int flags);

  void store_chunks(std::string_view bytes, std::vector<std::uint64_t>& positions);
  Content store_list(std::uint64_t size, const std::vector<std::uint64_t>& positions);
  std::uint64_t store_chunk(std::string_view bytes);
  std::uint64_t append(FrameKind kind, std::string_view payload);

  std::recursive_mutex mutex_;
  OutputFile file_;
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> compressor_;
  std::string frame_;
  std::uint64_t process_ = 0;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> chunks_;  // positions, by hash
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> older_chunks_;
};

}  // namespace refcl::trace
