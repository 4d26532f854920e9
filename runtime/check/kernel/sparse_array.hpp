// An array that costs time and memory only near the elements that are used.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace refcl::check::kernel {

// Elements start value-initialized. Any number of threads may index it at once.
template <class T, std::size_t kBlockSize>
class SparseArray {
 public:
  explicit SparseArray(std::size_t size) : size_(size), blocks_((size + kBlockSize - 1) / kBlockSize) {}
  SparseArray(const SparseArray&) = delete;
  SparseArray& operator=(const SparseArray&) = delete;
  ~SparseArray() {
    for (std::atomic<T*>& block : blocks_) delete[] block.load(std::memory_order_relaxed);
  }

  T& operator[](std::size_t index) {
    T* block = blocks_[index / kBlockSize].load(std::memory_order_acquire);
    return (block != nullptr ? block : add_block(index / kBlockSize))[index % kBlockSize];
  }

  // Null if neither the element nor a neighbour has been used.
  const T* find(std::size_t index) const {
    const T* block = blocks_[index / kBlockSize].load(std::memory_order_acquire);
    return block != nullptr ? &block[index % kBlockSize] : nullptr;
  }

  // In rising order, with the index of each block's first element.
  template <class Visit>
  void for_each_block(Visit visit) {
    for (std::size_t number = 0; number < blocks_.size(); ++number) {
      T* block = blocks_[number].load(std::memory_order_acquire);
      if (block != nullptr) visit(number * kBlockSize, std::span(block, size_of_block(number)));
    }
  }

 private:
  std::size_t size_of_block(std::size_t number) const { return std::min(kBlockSize, size_ - number * kBlockSize); }

  [[gnu::noinline]] T* add_block(std::size_t number) {
    auto block = std::make_unique<T[]>(size_of_block(number));
    T* other = nullptr;
    return blocks_[number].compare_exchange_strong(other, block.get(), std::memory_order_acq_rel) ? block.release()
                                                                                                  : other;
  }

  const std::size_t size_;
  std::vector<std::atomic<T*>> blocks_;
};

}  // namespace refcl::check::kernel
