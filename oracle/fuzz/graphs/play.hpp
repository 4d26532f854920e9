// Runs scripts on a device, in this process. A broken rule ends the process, as player.h says.
#pragma once

#include <CL/cl.h>

#include <string_view>

namespace refcl::fuzz {

// Once, before any script.
void choose_device(cl_device_id chosen);

void play_script(std::string_view script);

}  // namespace refcl::fuzz
