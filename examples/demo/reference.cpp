#include "examples/demo/reference.hpp"

#include <algorithm>
#include <cstdlib>

namespace demo {
namespace {

// The opaque picture whose colours are value(x, y, channel), limited to a byte.
Picture generate(const auto& value) {
  Picture picture;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const auto byte = [&](int channel) { return static_cast<std::uint8_t>(std::min(value(x, y, channel), 255)); };
      picture.push_back({byte(0), byte(1), byte(2), 255});
    }
  }
  return picture;
}

int at(const Picture& picture, int x, int y, int channel) {
  return picture[std::clamp(y, 0, kHeight - 1) * kWidth + std::clamp(x, 0, kWidth - 1)][channel];
}

Picture outline(const Picture& input) {
  return generate([&](int x, int y, int channel) {
    const auto near = [&](int dx, int dy) { return at(input, x + dx, y + dy, channel); };
    const auto column = [&](int dx) { return near(dx, -1) + 2 * near(dx, 0) + near(dx, 1); };
    const auto row = [&](int dy) { return near(-1, dy) + 2 * near(0, dy) + near(1, dy); };
    return (std::abs(column(1) - column(-1)) + std::abs(row(1) - row(-1))) / 2;
  });
}

Picture blur(const Picture& input) {
  constexpr int kPeak = kGlowRadius + 1;
  return generate([&](int x, int y, int channel) {
    int sum = 0;
    for (int dy = -kGlowRadius; dy <= kGlowRadius; ++dy) {
      for (int dx = -kGlowRadius; dx <= kGlowRadius; ++dx) {
        sum += (kPeak - std::abs(dx)) * (kPeak - std::abs(dy)) * at(input, x + dx, y + dy, channel);
      }
    }
    return sum / (kPeak * kPeak * kPeak * kPeak);
  });
}

}  // namespace

Picture filter_on_host(const Picture& input) {
  const Picture outlines = outline(input);
  const Picture glow = blur(outlines);
  return generate([&](int x, int y, int channel) {
    return at(input, x, y, channel) / 3 + std::max(at(outlines, x, y, channel), at(glow, x, y, channel));
  });
}

}  // namespace demo
