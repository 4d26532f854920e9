// Coarse-grained SVM on a device with memory of its own.
//
// Host and device each have their copy, but both must find theirs at the allocation's address, because pointers are
// stored in SVM. So the two change places for as long as a command uses the allocation, which is when the host must
// keep away from it. Only a mapping carries bytes from one to the other.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "runtime/storage/mapping.hpp"
#include "runtime/storage/storage.hpp"
#include "support/guarded.hpp"

namespace refcl {

class SecondCopy {
 public:
  // `other` has the same size as the allocation.
  SecondCopy(std::byte* address, Ref<Storage> other) : address_(address), other_(std::move(other)) {}

  // Around a command. Mapped parts stay where they are, since the host may be at work in them. But a kernel that is
  // handed an allocation that is mapped for writing as a whole has no other part to use, and gets the device's copy.
  void enter(bool is_argument);
  void leave() noexcept;

  void map(const Ref<Mapping>& mapping);
  void unmap(const Ref<Mapping>& mapping);

 private:
  using Range = std::pair<std::size_t, std::size_t>;  // begin and end

  struct State {
    std::size_t users = 0;
    std::vector<Ref<Mapping>> mappings;
    std::vector<Range> exchanged;  // where the device's copy is at the address
  };

  Range range_of(const Mapping& mapping) const;
  void exchange(const std::vector<Range>& ranges) noexcept;

  std::byte* const address_;
  const Ref<Storage> other_;
  Guarded<State> state_;
};

}  // namespace refcl
