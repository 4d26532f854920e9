#include "runtime/check/kernel/subject_text.hpp"

#include <fmt/format.h>

#include <charconv>

#include "runtime/check/kernel/describe.hpp"
#include "support/words.hpp"

namespace refcl::check::kernel {
namespace {

constexpr std::uint64_t kNearNull = 1 << 20;

// Of "float4*" and the like; 0 for a type that the program has defined.
std::uint64_t pointee_size(std::string_view type) {
  constexpr std::array<std::pair<std::string_view, unsigned>, 7> kScalars = {
      {{"char", 1}, {"short", 2}, {"half", 2}, {"int", 4}, {"float", 4}, {"long", 8}, {"double", 8}}};
  if (type.starts_with('u')) type.remove_prefix(1);
  for (const auto& [name, size] : kScalars) {
    if (!type.starts_with(name)) continue;
    unsigned components = 1;
    const char* rest = std::from_chars(type.data() + name.size(), type.data() + type.size(), components).ptr;
    if (std::string_view(rest, type.data() + type.size()) == "*") return size * std::bit_ceil(components);
  }
  return 0;
}

}  // namespace

SubjectText::SubjectText(const compiler::Kernel& kernel, const Subject& subject) : kernel_(kernel), subject_(subject) {
  if (subject.kind == Subject::Kind::image) {
    element_size_ = subject.image().geometry().element_size;
  } else if (subject.variable != nullptr) {
    element_size_ = subject.variable->element_size;
  } else if (subject.argument) {
    const std::string_view type = kernel.arguments[*subject.argument].base_type_name;
    element_size_ = pointee_size(type);
    if (element_size_ != 0) element_ = type.substr(0, type.size() - 1);
  }
}

std::string SubjectText::name() const {
  if (subject_.variable != nullptr) return name_of_variable();
  const SvmKind svm = subject_.kind == Subject::Kind::svm ? svm_details_of(*subject_.storage)->kind : SvmKind::buffer;
  if (!subject_.argument) {
    if (subject_.kind == Subject::Kind::svm) return fmt::format("{} {}", article_of(svm), name_of(svm));
    return subject_.kind == Subject::Kind::buffer ? "a buffer that was reached by its address" : "unknown memory";
  }
  const std::string argument = name_of_argument(kernel_, *subject_.argument);
  if (subject_.kind == Subject::Kind::svm) return fmt::format("the {} of {}", name_of(svm), argument);
  if (subject_.kind == Subject::Kind::local_argument) return "local " + argument;
  const bool is_sub_buffer = subject_.kind == Subject::Kind::buffer && subject_.memory->parent() != nullptr;
  return is_sub_buffer ? "sub-buffer " + argument : argument;
}

std::string SubjectText::size() const {
  const std::string bytes = counted(subject_.size, "byte");
  return element_size_ > 1 ? fmt::format("{} ({})", bytes, counted(subject_.size / element_size_, element_)) : bytes;
}

std::string SubjectText::part(std::uint64_t offset) const {
  if (subject_.kind == Subject::Kind::image) return pixel(offset);
  const auto bytes = static_cast<std::int64_t>(offset);
  const auto size = static_cast<std::int64_t>(element_size_);
  if (size == 0 || (bytes < 0 && bytes % size != 0)) return fmt::format("byte {}", bytes);
  if (bytes % size == 0) return fmt::format("element {}", bytes / size);
  return fmt::format("byte {} of element {}", bytes % size, bytes / size);
}

std::string SubjectText::part_with_name(std::uint64_t offset) const {
  const bool is_whole = subject_.variable != nullptr && element_size_ == 0 && offset == 0;
  return is_whole ? name() : fmt::format("{} of {}", part(offset), name());
}

std::string SubjectText::outside(std::uint64_t offset, std::uint64_t size) const {
  if (subject_.kind == Subject::Kind::none) {
    const bool is_null = subject_.argument ? subject_.is_null : offset < kNearNull;
    if (is_null) return subject_.argument ? name() + " is a null pointer" : "the pointer is null";
    return fmt::format(
        "the address {:#x}{} is in no buffer of this launch and in no allocation that the device can reach", offset,
        subject_.argument ? fmt::format(", from {},", name()) : "");
  }
  const bool straddles = offset < subject_.size;
  return fmt::format("{} holds {}; this {} {}", name(), this->size(), straddles ? "starts at" : "is", part(offset)) +
         (straddles ? fmt::format(" and ends {} too far", counted(offset + size - subject_.size, "byte")) : "");
}

std::string SubjectText::outside(const std::array<double, 3>& coordinates) const {
  const ImageGeometry& geometry = subject_.image().geometry();
  const std::size_t count = geometry.type.dimensions + (geometry.type.is_array ? 1 : 0);
  const PixelCoordinates size = geometry.size();
  return fmt::format("{} is an image of {} pixels; this is at ({})", name(),
                     fmt::join(std::span(size).first(count), " x "),
                     fmt::join(std::span(coordinates).first(count), ", "));
}

std::string SubjectText::name_of_variable() const {
  constexpr std::array kSpaces = {"private", "program-scope", "constant", "local"};
  const std::string kind = fmt::format("{} {}", kSpaces[static_cast<std::size_t>(subject_.space)],
                                       element_size_ != 0 ? "array" : "variable");
  return subject_.variable->name.empty() ? "the " + kind : fmt::format("{} '{}'", kind, subject_.variable->name);
}

std::string SubjectText::pixel(std::uint64_t offset) const {
  const ImageGeometry& geometry = subject_.image().geometry();
  std::vector<std::size_t> at = {offset % geometry.slice_pitch % geometry.row_pitch / element_size_};
  if (geometry.type.dimensions > 1) at.push_back(offset % geometry.slice_pitch / geometry.row_pitch);
  if (geometry.type.has_slices()) at.push_back(offset / geometry.slice_pitch);
  return fmt::format("pixel ({})", fmt::join(at, ", "));
}

}  // namespace refcl::check::kernel
