// What the compiler knows about each built-in function of OpenCL C. builtin_table.cpp has the rows.
//
// Whatever treats a call of a built-in in some special way asks its row, and never looks at its name.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringRef.h>

#include <span>

#include "compiler/abi/check.hpp"
#include "compiler/abi/variation.hpp"
#include "compiler/ir/spir.hpp"

namespace refcl::compiler::builtins {

// What the function does, and with that its effects on memory.
enum class Kind {
  computation,    // its result depends on its arguments alone
  selection,      // takes each component from its first or its second argument, as the third says
  bit_selection,  // likewise each bit
  shuffle,        // takes components of the other arguments, by the indices in the last one
  query,          // tells of the launch or of an address, at next to no cost
  load,           // reads through its pointer
  store,          // writes through its pointer
  prefetch,       // takes a pointer, but touches nothing
  atomic_init,    // a plain store to an atomic object
  atomic,         // of the C11 family, on the object that its first argument points to
  legacy_atomic,  // of OpenCL C 1.x: updates that object, and has no order or scope
  fence,          // takes the fence flags, an order and a scope
  legacy_fence,   // takes the flags alone
  barrier,        // takes the flags, and perhaps a scope
  broadcast,      // gives each work-item the first argument of one of them
  exchange,       // likewise, but the result is undefined if that one is not active
  reduction,      // a reduction, a scan or a vote: combines the first arguments of the work-items
  ballot,         // has a bit for the argument of each work-item
  election,       // tells one active work-item from the others
  block_read,     // like a load, for a whole sub-group; from its pointer or its image
  block_write,
  async_copy,       // writes through its first argument, reads through its second, and takes an event last
  wait_for_copies,  // takes the number of events, and their address
  image_query,      // touches no pixel
  read_image,
  write_image,
  print,
};

// The work-items that the function tells of, or works with.
enum class Scope { work_item, sub_group, work_group };

// The queries whose answers depend on the size of a sub-group in a way that their scope does not tell.
enum class Query { other, sub_group_count, max_sub_group_size };

// What it stores through its last argument.
enum class SecondResult { none, like_result, integer };

enum class AtomicAccess { update, load, store, compare_exchange };

// Where an atomic function or a fence has its memory order and scope. A call may end before either of them.
struct Ordering {
  unsigned order_argument = 1;
  unsigned scope_argument = 2;
  spir::MemoryOrder default_order = spir::kSequential;
  spir::MemoryScope default_scope = spir::kDevice;
};

// How a reduction combines values. The vote `all` is a minimum, and `any` a maximum.
enum class Reduction { sum, minimum, maximum };

// Whose values a reduction of the active work-items combines.
enum class Operands { all, cluster, up_to_own, before_own };

// The arguments for which the specification fixes the result.
enum class Domain {
  all,
  none,            // as for a clock
  no_nan,          // floating-point arguments are not NaN
  factors_24_bit,  // the first two fit 24 bits
  fits_signed,     // a floating-point argument is in the range of the result, a signed integer
  fits_unsigned,   // the same for an unsigned one
  quotient_7_bit,  // the second result is the quotient of the first two, of which only seven bits are sure
  field_in_type,   // the last two are the offset and the length of a bit field, which ends within the type
  ordered_bounds,  // the second is not greater than the third
  ordered_edges,   // the first is less than the second, and none is NaN
  blend_factor,    // the third is from 0 to 1
  small_angle,     // the first is at most 2^16 in magnitude
  some_bit_set,    // a ballot has a bit for one of the sub-group's work-items
  sign_of_last,    // the last is not a NaN, whose sign is open
};

// How a conversion to an integer rounds.
enum class Rounding { to_zero, to_even, up, down };

// How the floating-point forms of a function may differ between drivers (OpenCL C, "Relative Error as ULPs").
struct Accuracy {
  enum class Error {
    none,          // the result is exact, or correctly rounded
    ulps,          // within `ulps`, at most 4 in `half`; as `family` says under relaxed maths
    reduced,       // within 8192 ULP, as the half_ functions are
    native,        // the driver defines the error and the range of the arguments
    fixed,         // within `ulps` plus `absolute`, whatever the type and the build options
    division,      // within `ulps`, but correctly rounded wherever a division is
    multiply_add,  // the product may or may not be rounded
    dot_product,   // within 2n - 1 ULP, for n components
    sum,           // the terms may be added in any order
    product,       // likewise the factors
    zero_sign,     // either zero may count as the smaller one
    exponent,      // the driver chooses FP_ILOGB0 and FP_ILOGBNAN
  };

  // The error is in ULPs of the result, or of this where it is larger.
  enum class Scale {
    none,
    one,
    larger_argument,  // of the first two
    largest_product,  // of a component of the first argument and one of the second
  };

  Error error = Error::none;
  double ulps = 0;
  double absolute = 0;
  Scale scale = Scale::none;
  abi::variation::Family family = abi::variation::Family::none;
};

// One row. It holds for all overloads of its functions.
struct Builtin {
  // Separated by spaces. Braces list alternatives as a shell's do: "exp{,2,10}" is exp, exp2 and exp10.
  llvm::StringRef names;
  Kind kind = Kind::computation;
  Scope scope = Scope::work_item;
  Query query = Query::other;
  bool is_convergent = false;       // each work-item of the scope must make the call, and waits there for the others
  bool is_partial = false;          // the active work-items of the sub-group make the call together, however few
  bool takes_cluster_size = false;  // as its last argument
  unsigned uniform_arguments = 0;   // a bit for each that must be the same in all work-items of the scope
  bool mixes_components = false;    // a component of the result depends on other components of the arguments
  unsigned moved_arguments = 0;     // the result has only bits of this many first arguments, where those are integers
  SecondResult second_result = SecondResult::none;
  AtomicAccess access = AtomicAccess::update;           // of the atomic kinds
  bool replaces = false;                                // of an atomic update: the old value has no part in the new one
  Ordering ordering = {};                               // of Kind::atomic and of the fences
  Reduction reduction = Reduction::sum;                 // of Kind::reduction
  Operands operands = Operands::all;                    // likewise, if it is partial
  abi::check::Color color = abi::check::Color::single;  // of the image functions
  Domain domain = Domain::all;
  Rounding rounding = Rounding::to_zero;
  Accuracy accuracy = {};
};

std::span<const Builtin> table();

// The row of each name. Throws std::logic_error if a name is in two.
const llvm::StringMap<const Builtin*>& rows_by_name();

// The row of a function's symbol, or null. The caller must know that the function is not the program's own overload.
const Builtin* find(llvm::StringRef symbol);

// The same before the library is linked in, when a function with a body is the program's. The function may be null.
inline const Builtin* row_of(const llvm::Function* function) {
  return function != nullptr && function->isDeclaration() ? find(function->getName()) : nullptr;
}

}  // namespace refcl::compiler::builtins
