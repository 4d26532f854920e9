// The buffers whose addresses the application knows, through cl_ext_buffer_device_address.
#pragma once

#include "runtime/core/memory/memory.hpp"

namespace refcl {

// From now until the buffer ends, it can be found by address.
void publish_address(Buffer& buffer);

bool has_published_address(const Memory& buffer);

// The buffer that holds the address or ends at it, or null.
Ref<Memory> find_addressed_buffer(const Context& context, const void* address);

}  // namespace refcl
