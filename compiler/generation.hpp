// How machine code is made from a program. None of it changes what a program may use, or what its binary holds.
#pragma once

namespace refcl::compiler {

struct Generation {
  unsigned x86_level = 0;  // 2, 3 or 4 for x86-64-v2 and so on; 0 for this processor
  unsigned lanes = 0;      // the work-items that run at once; 0 leaves that to the cost model
};

}  // namespace refcl::compiler
