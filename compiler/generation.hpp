// How machine code is made from a program. None of it changes what a program may use, or what its binary holds.
#pragma once

namespace refcl::compiler {

struct Generation {
  // No tile has so few lanes. The last two are for tests, whose launches are too small to get such code otherwise.
  enum : unsigned { kAsItPays, kOnlyQuickCode, kOnlyScalarCode, kFastCodeAtOnce };

  unsigned forced_width() const { return lanes > kFastCodeAtOnce ? lanes : 0; }

  unsigned x86_level = 0;      // 2, 3 or 4 for x86-64-v2 and so on; 0 for this processor
  unsigned lanes = kAsItPays;  // one of the above, or the width of all tiles
};

}  // namespace refcl::compiler
