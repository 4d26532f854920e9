// The shadow memory of a storage that is kept from one command to the next.
#pragma once

#include <cstdint>

#include "compiler/abi/marks.hpp"
#include "runtime/check/footprint/byte_set.hpp"
#include "runtime/storage/region.hpp"
#include "runtime/storage/storage.hpp"

namespace refcl::check::kernel {

// A bit for each bit, as abi::check::ByteState. Null for storage that the host can write unseen, which counts as
// written. Throws std::bad_alloc.
std::uint8_t* states_of(const Storage& storage);

// The same for one who stores no unset bit. It is also null, and takes no memory, if one command wrote all the bytes.
std::uint8_t* states_unless_written(const Storage& storage);

// One for each byte, and zero at first. Only kernels change them. Throws std::bad_alloc.
abi::check::Marks* marks_of(const Storage& storage);

void mark_written(const Storage& storage, const Region& region);
void mark_written(const Storage& storage, const ByteSet& bytes);

// A null `from` is the host's memory.
void copy_states(const Storage* from, const Region& from_region, const Storage& to, const Region& to_region);

}  // namespace refcl::check::kernel
