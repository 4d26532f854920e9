// What the instrumentation knows about a kernel, for the checker to interpret its calls and to word its findings.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace refcl::abi::check {

struct SourceLine {
  std::string file;
  unsigned number = 0;
  std::string text;
  std::string comments_above = {};  // whole lines of them, if one speaks to refcl
  unsigned twins_above = 0;         // earlier lines of its function that have the same text
};

struct Position {
  std::uint32_t line = 0;  // an index into Tables::lines
  std::uint32_t column = 0;

  auto operator<=>(const Position&) const = default;
};

// The four kinds of access come first.
enum class Operation : std::uint8_t {
  read,
  write,
  atomic_read,
  atomic_write,
  branch,
  address,
  work_group_wait,  // a barrier, a collective function or wait_group_events
  sub_group_wait,
  start_copy,
  call,  // of another built-in
};

// The scalar types that C's aliasing rule keeps apart. Signedness makes no difference.
enum class AccessType : std::uint8_t { any, int16, int32, int64, half, single, double_precision };

struct Site {
  Operation operation = Operation::read;
  bool is_async = false;   // an access that an asynchronous copy makes
  bool is_update = false;  // an atomic write that also reads
  bool is_seed = false;    // a read that only gives a compare-and-swap loop its first guess
  AccessType type = AccessType::any;
  Position position;

  auto operator<=>(const Site&) const = default;
};

// How an operation can come to have no result that the specification fixes.
enum class HazardKind : std::uint8_t {
  signed_overflow,
  division_by_zero,
  division_overflow,
  conversion,
  wide_factor,
  nan_extremum,
  reversed_bounds,
  blend_factor,
  bit_field,
  component_index,
  not_finite,
  image_coordinate,
  inactive_source,
  empty_ballot,
};

struct Hazard {
  HazardKind kind = HazardKind::signed_overflow;
  Position position;

  auto operator<=>(const Hazard&) const = default;
};

enum class Space : std::uint8_t { private_memory, global, constant, local };

struct Variable {
  Space space = Space::private_memory;
  std::string name;                     // line tables do not name private variables,
  std::optional<Position> declaration;  // but they tell where most are declared
  std::uint64_t size = 0;
  std::uint64_t element_size = 0;  // 0 unless it is an array
  std::uint64_t address = 0;       // of a local variable, its offset from refcl_group::local_variables
};

// How a screened kernel accesses an object.
struct ObjectUse {
  static constexpr std::uint8_t kLargestCell = 16;

  std::uint8_t cell_size = kLargestCell;  // divides each access's size and address
  std::uint8_t read_types = 0;            // a bit for each AccessType but `any`
  std::uint8_t written_types = 0;
  bool is_written = false;  // atomically or not
  bool is_updated_atomically = false;
};

// A pointer within a structure that is an argument. To the screen, what it points to is like one more argument.
struct MemberPointer {
  std::uint32_t argument = 0;
  std::uint64_t offset = 0;
};

struct Tables {
  std::uint64_t program_hash = 0;
  unsigned sub_group_size = 1;
  std::vector<SourceLine> lines;
  Position declaration;  // of the kernel
  std::vector<Site> sites;
  std::vector<Hazard> hazards;
  std::vector<MemberPointer> members;   // if the kernel is screened; their object ids follow the arguments'
  std::vector<Variable> variables;      // their ids follow those; the private ones are last
  std::vector<bool> written_arguments;  // false only where the kernel certainly does not write through it
  std::vector<ObjectUse> uses;          // by object id, if the kernel is screened
  bool has_pointer_variables = false;   // which may point to objects that are in no table
  bool has_marks = false;
  bool has_legacy_fence = false;  // mem_fence or one of its kin
};

// A symbol of an instrumented kernel's object code: the `address` of each variable that is not private.
inline constexpr const char* kAddressTable = "__refcl_check_addresses";

}  // namespace refcl::abi::check
