// Turns the image functions into accesses like any other.
#include <cstring>

#include "runtime/check/kernel/group_checker.hpp"
#include "runtime/check/kernel/image_rules.hpp"
#include "runtime/check/kernel/pixels.hpp"

namespace refcl::check::kernel {
namespace {

using abi::check::kWritten;

constexpr unsigned kComponents = 4;

// The bytes of a pixel that a component is in.
template <class Shadow>
std::span<Shadow> bytes_of(Shadow* pixel, const refcl_pixel_layout& layout, unsigned component) {
  const unsigned first = layout.shift[component] / 8;
  const unsigned last = (layout.shift[component] + std::popcount(layout.mask[component]) - 1) / 8;
  return {pixel + first, pixel + last + 1};
}

Incident image_misuse(const Side& side, const Subject& subject, const refcl_image& image, ImageMisuse misuse,
                      Color color) {
  return {.fault = Fault::image_misuse,
          .side = side,
          .subject = &subject,
          .offset = static_cast<std::uint64_t>(image.channel_type),
          .size = static_cast<std::uint64_t>(color),
          .detail = static_cast<std::uint32_t>(misuse)};
}

}  // namespace

// kNowhere for an image variable that was never set.
abi::check::ObjectId GroupChecker::id_of(const refcl_image* image) const {
  for (const Object& object : objects_) {
    const Subject& subject = *watched_[object.id].subject;
    if (subject.kind == Subject::Kind::image && subject.image().kernel_argument() == image) return object.id;
  }
  return abi::check::kNowhere;
}

std::uint64_t GroupChecker::read_pixel(Item item, SiteId site, const refcl_image* image, Color color,
                                       std::uint32_t sampler, double x, double y, double z) noexcept {
  const ObjectId id = id_of(image);
  if (id == abi::check::kNowhere) return 0;
  const Subject& subject = *watched_[id].subject;
  if (const std::optional<ImageMisuse> misuse = misuse_in_read(*image, color, sampler))
    add(image_misuse(side(item, site), subject, *image, *misuse, color));
  const Pixels pixels(subject.image().geometry(), sampler, {x, y, z});
  if (pixels.is_undefined()) {
    if (launch_.kinds.has(FindingKind::out_of_bounds)) {
      add({.fault = Fault::outside_image, .side = side(item, site), .subject = &subject, .coordinates = {x, y, z}});
    }
    return 0;
  }

  const Object& object = objects_[id];
  const refcl_pixel_layout& layout = image->layout;
  std::uint32_t unset = 0;
  std::uint64_t marks = 0;
  for (const std::size_t offset : pixels.offsets()) {
    marks |= read(item, site, id, offset, layout.size);
    for (unsigned byte = 0; object.marks != nullptr && byte < layout.size; ++byte) marks |= object.marks[offset + byte];
    if (object.states == nullptr) continue;
    std::uint8_t* states = object.states + offset;
    if (std::all_of(states, states + layout.size, [](auto state) { return state == kWritten; })) continue;
    for (unsigned component = 0; component < kComponents; ++component) {
      if (layout.mask[component] == 0) continue;
      for (const std::uint8_t state : bytes_of(states, layout, component))
        unset |= static_cast<std::uint32_t>(kWritten ^ state) << 8 * component;
    }
  }
  return marks << 32 | unset;
}

// Without pitches, the whole column is this one pixel.
const refcl_image* GroupChecker::stage_pixel(const refcl_image* image, std::int32_t x) noexcept {
  staged_image_ = *image;
  staged_image_.row_pitch = 0;
  staged_image_.slice_pitch = 0;
  staged_image_.pixels = reinterpret_cast<unsigned char*>(reinterpret_cast<std::uintptr_t>(staged_pixel_.data()) -
                                                          static_cast<std::uint64_t>(x) * image->layout.size);
  return &staged_image_;
}

void GroupChecker::write_pixel(Item item, SiteId site, const refcl_image* image, Color color, std::uint32_t unset,
                               std::uint64_t causes, std::uint32_t marks, double x, double y, double z) noexcept {
  const ObjectId id = id_of(image);
  if (id == abi::check::kNowhere) return;
  const Subject& subject = *watched_[id].subject;
  if (const std::optional<ImageMisuse> misuse = misuse_in_write(*image, color))
    add(image_misuse(side(item, site), subject, *image, *misuse, color));
  const Pixels pixels(subject.image().geometry(), abi::check::kNoSampler | abi::check::kIntegerCoordinates, {x, y, z});
  if (pixels.is_undefined()) {
    if (launch_.kinds.has(FindingKind::out_of_bounds)) {
      add({.fault = Fault::outside_image, .side = side(item, site), .subject = &subject, .coordinates = {x, y, z}});
    }
    return;
  }

  const refcl_pixel_layout& layout = image->layout;
  std::array<std::uint8_t, sizeof(staged_pixel_)> pixel_states;
  std::array<Cause, sizeof(staged_pixel_)> pixel_causes = {};
  pixel_states.fill(kWritten);
  for (unsigned component = 0; (unset != 0 || causes != 0) && component < kComponents; ++component) {
    if (layout.write_mask[component] == 0) continue;
    for (std::uint8_t& state : bytes_of(pixel_states.data(), layout, component)) state &= ~(unset >> 8 * component);
    for (Cause& cause : bytes_of(pixel_causes.data(), layout, component))
      cause = std::max(cause, static_cast<Cause>(causes >> 16 * component));
  }
  const std::size_t offset = pixels.offsets().front();
  marks |= write(item, site, id, offset, layout.size, staged_pixel_.data());
  const Object& object = objects_[id];
  if (object.states != nullptr) std::memcpy(object.states + offset, pixel_states.data(), layout.size);
  if (object.marks != nullptr) std::fill_n(object.marks + offset, layout.size, marks);
  std::memcpy(image->pixels + offset, staged_pixel_.data(), layout.size);
  if (causes == 0) return;
  const auto channels = std::ranges::count_if(layout.write_mask, [](unsigned mask) { return mask != 0; });
  stored(item, site, id, offset, layout.size, std::min<std::uint32_t>(channels, layout.size), pixel_states.data(),
         pixel_causes.data());
}

}  // namespace refcl::check::kernel
