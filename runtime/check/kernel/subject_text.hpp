// The words about one object of a launch.
#pragma once

#include "runtime/check/kernel/checked_launch.hpp"

namespace refcl::check::kernel {

class SubjectText {
 public:
  SubjectText(const compiler::Kernel& kernel, const Subject& subject);

  std::string name() const;
  std::string size() const;

  // "element 1024", and "element 1024 of argument 0 'in'"
  std::string part(std::uint64_t offset) const;
  std::string part_with_name(std::uint64_t offset) const;

  // Why an access is out of bounds.
  std::string outside(std::uint64_t offset, std::uint64_t size) const;
  std::string outside(const std::array<double, 3>& coordinates) const;

 private:
  std::string name_of_variable() const;
  std::string pixel(std::uint64_t offset) const;

  const compiler::Kernel& kernel_;
  const Subject& subject_;
  std::uint64_t element_size_ = 0;
  std::string_view element_ = "element";
};

}  // namespace refcl::check::kernel
