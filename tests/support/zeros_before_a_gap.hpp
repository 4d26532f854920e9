// Zeroed host memory that ends at an inaccessible page, so that touching a byte past its end crashes.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <system_error>

namespace refcl::test {

class ZerosBeforeAGap {
 public:
  static size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

  explicit ZerosBeforeAGap(size_t size)
      : size_(size),
        padding_(-size % page_size()),
        pages_(mmap(nullptr, mapped_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (pages_ == MAP_FAILED || mprotect(pages_, padding_ + size_, PROT_READ | PROT_WRITE) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot map zeros before a gap");
    }
  }
  ZerosBeforeAGap(const ZerosBeforeAGap&) = delete;
  ZerosBeforeAGap& operator=(const ZerosBeforeAGap&) = delete;
  ~ZerosBeforeAGap() { munmap(pages_, mapped_size()); }

  void* data() const { return static_cast<char*>(pages_) + padding_; }
  // As a kernel's argument.
  long address() const { return reinterpret_cast<long>(data()); }

 private:
  size_t mapped_size() const { return padding_ + size_ + page_size(); }

  size_t size_;
  size_t padding_;
  void* pages_;
};

}  // namespace refcl::test
