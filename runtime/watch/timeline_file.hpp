// A JSON array that grows by one element at a time, and that processes which run at the same time share.
#pragma once

#include <string>
#include <string_view>

namespace refcl {

// Not thread-safe.
class TimelineFile {
 public:
  // Starts the file afresh, unless another process has it open. If it cannot be written, says so once.
  explicit TimelineFile(std::string path);
  ~TimelineFile();
  TimelineFile(const TimelineFile&) = delete;
  TimelineFile& operator=(const TimelineFile&) = delete;

  // One element, or several with commas between them.
  void append(std::string_view elements);

 private:
  void give_up();

  const std::string path_;
  int descriptor_;
};

}  // namespace refcl
