// One flat folder, with a file for each key, and a tally.
//
// Before it writes a file, a process appends one byte to the tally for each block that the file will take. So the
// tally's length says how full the folder is, with no lock and no listing. Whoever finds it too long lists the folder,
// removes the stalest files and sets the length right.
#include "compiler/cache/folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

namespace refcl::compiler::cache {
namespace {

constexpr const char* kTallyName = "tally";
constexpr std::uint64_t kBlockSize = 4096;
constexpr std::size_t kNameLength = 32;

std::uint64_t blocks_for(std::uint64_t bytes) { return bytes / kBlockSize + 1; }

std::string name_of(const Digest& key) {
  std::array<char, kNameLength + 1> name = {};
  std::snprintf(name.data(), name.size(), "%016" PRIx64 "%016" PRIx64, key.high, key.low);
  return name.data();
}

// Processes in different containers may have the same id.
std::string temporary_name(const std::string& name) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return name + '.' + std::to_string(gettid()) + '.' + std::to_string(now.count());
}

// A file or a folder that nobody but this user can write. What is checked is the open file, so a name that another
// user changes meanwhile cannot mislead.
class PrivateFile {
 public:
  PrivateFile(int folder, const std::string& name, int flags)
      : descriptor_(openat(folder, name.c_str(), flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR)) {
    struct stat status = {};
    is_usable_ = descriptor_ >= 0 && fstat(descriptor_, &status) == 0 && status.st_uid == geteuid() &&
                 (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 && ((flags & O_DIRECTORY) != 0 || S_ISREG(status.st_mode));
  }
  ~PrivateFile() {
    if (descriptor_ >= 0) close(descriptor_);
  }
  PrivateFile(const PrivateFile&) = delete;
  PrivateFile& operator=(const PrivateFile&) = delete;

  explicit operator bool() const { return is_usable_; }
  int descriptor() const { return descriptor_; }
  std::uint64_t size() const { return std::max<off_t>(lseek(descriptor_, 0, SEEK_END), 0); }

  bool read(std::string& bytes) const { return pread(descriptor_, bytes.data(), bytes.size(), 0) == std::ssize(bytes); }

  // A write that starts past the process's limit on file size would end the process with SIGXFSZ.
  bool append(std::string_view bytes) const {
    rlimit limit = {};
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size() + bytes.size() <= limit.rlim_cur &&
           write(descriptor_, bytes.data(), bytes.size()) == std::ssize(bytes);
  }

  // By the access time, which few file systems keep up to date unasked.
  void mark_used() const {
    const std::array<timespec, 2> times = {{{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}}};
    futimens(descriptor_, times.data());
  }

 private:
  int descriptor_;
  bool is_usable_;
};

PrivateFile open_folder(const std::string& path) { return {AT_FDCWD, path, O_RDONLY | O_DIRECTORY}; }

void make_folders(const std::string& path) {
  if (mkdir(path.c_str(), S_IRWXU) == 0 || errno != ENOENT) return;
  const std::size_t slash = path.rfind('/');
  if (slash == 0 || slash == std::string::npos) return;
  make_folders(path.substr(0, slash));
  mkdir(path.c_str(), S_IRWXU);
}

struct Listed {
  std::pair<time_t, long> last_use;
  std::uint64_t blocks;
  std::string name;
};

// With the temporary files that killed processes have left, which grow stale like any other.
std::optional<std::vector<Listed>> list_files(const PrivateFile& folder) {
  const int descriptor = openat(folder.descriptor(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const std::unique_ptr<DIR, decltype(&closedir)> listing(fdopendir(descriptor), closedir);
  if (listing == nullptr) {
    close(descriptor);
    return std::nullopt;
  }
  std::vector<Listed> files;
  while (const dirent* entry = readdir(listing.get())) {
    struct stat status = {};
    if (std::strspn(entry->d_name, "0123456789abcdef") == kNameLength &&
        fstatat(folder.descriptor(), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
      files.push_back({{status.st_atim.tv_sec, status.st_atim.tv_nsec}, blocks_for(status.st_size), entry->d_name});
    }
  }
  return files;
}

// Keeps the freshest files that fit, and returns how many blocks they take.
std::uint64_t evict(const PrivateFile& folder, std::vector<Listed>& files, std::uint64_t room) {
  std::ranges::sort(files, std::ranges::greater(), &Listed::last_use);
  std::uint64_t kept = 0;
  auto file = files.begin();
  for (; file != files.end() && kept + file->blocks <= room; ++file) kept += file->blocks;
  for (; file != files.end(); ++file) unlinkat(folder.descriptor(), file->name.c_str(), 0);
  return kept;
}

// Counts the blocks as taken, once there is room for them.
bool reserve(const PrivateFile& folder, std::uint64_t blocks, std::uint64_t capacity) {
  const PrivateFile tally(folder.descriptor(), kTallyName, O_WRONLY | O_CREAT | O_APPEND);
  if (!tally) {
    unlinkat(folder.descriptor(), kTallyName, 0);  // so that the next write can make a sound one
    return false;
  }
  // An empty tally may be one that was lost.
  if (const std::uint64_t taken = tally.size(); taken == 0 || taken + blocks > capacity) {
    std::optional<std::vector<Listed>> files = list_files(folder);
    if (!files) return false;
    const std::uint64_t kept = evict(folder, *files, capacity / 4 * 3);
    const std::uint64_t added_meanwhile = std::max(tally.size(), taken) - taken;
    blocks += kept + added_meanwhile;
    if (ftruncate(tally.descriptor(), 0) != 0) return false;
  }
  return tally.append(std::string(blocks, '.'));
}

}  // namespace

Folder::Folder(std::string path, std::uint64_t capacity) : path_(std::move(path)), capacity_(capacity) {}

std::string Folder::own_path() const { return path_ + "/user-" + std::to_string(geteuid()); }

std::optional<std::string> Folder::read(const Digest& key) const {
  const PrivateFile folder = open_folder(own_path());
  if (!folder) return std::nullopt;
  const PrivateFile file(folder.descriptor(), name_of(key), O_RDONLY);
  if (!file) return std::nullopt;
  const std::uint64_t size = file.size();
  if (size > largest_file()) return std::nullopt;
  std::string bytes(size, '\0');
  if (!file.read(bytes)) return std::nullopt;
  file.mark_used();
  return bytes;
}

// Nothing is synced: a file that a power cut has torn fails its checksum.
void Folder::write(const Digest& key, std::string_view bytes) const {
  if (bytes.size() > largest_file()) return;
  const std::string path = own_path();
  make_folders(path);
  const PrivateFile folder = open_folder(path);
  if (!folder || !reserve(folder, blocks_for(bytes.size()), capacity_ / kBlockSize)) return;

  const std::string name = name_of(key);
  const std::string temporary = temporary_name(name);
  const PrivateFile file(folder.descriptor(), temporary, O_WRONLY | O_CREAT | O_EXCL);
  const bool is_stored = file && file.append(bytes) &&
                         renameat(folder.descriptor(), temporary.c_str(), folder.descriptor(), name.c_str()) == 0;
  if (!is_stored) unlinkat(folder.descriptor(), temporary.c_str(), 0);
}

}  // namespace refcl::compiler::cache
