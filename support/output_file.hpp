// A file that refcl writes from inside the application's process, where descriptors are not its own to rely on.
#pragma once

#include <sys/types.h>

#include <string>

namespace refcl {

class OutputFile {
 public:
  // `flags` are those of open(2). If it cannot be opened, descriptor() is negative and errno says why.
  OutputFile(std::string path, int flags);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  const std::string& path() const { return path_; }
  bool is_regular() const { return is_regular_; }

  // Never that of a standard stream, which the application may have closed and still print to. If the application has
  // closed this one, and perhaps given its number to a file of its own, the file is opened again.
  int descriptor();

 private:
  void open(int flags);
  bool is_still_open() const;

  const std::string path_;
  const int flags_;
  int descriptor_ = -1;
  dev_t device_ = 0;
  ino_t inode_ = 0;
  bool is_regular_ = false;
};

// For refcl's own programs, first in main: fills each closed standard stream, so that no file takes its number. The
// programs that they start find it closed again.
void reserve_standard_streams();

}  // namespace refcl
