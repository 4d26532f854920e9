// refcl-platforms LIBRARY: prints "name<TAB>version<TAB>devices" for each platform that the loader finds.
// It is a program of its own so that no driver is ever loaded into the `refcl` command.
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdio>
#include <vector>

#include "support/queries.hpp"

int main(int argc, char** argv) {
  using refcl::text_from;
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) {
    // Loaders keep to themselves why a driver did not load.
    if (argc > 1 && dlopen(argv[1], RTLD_LAZY) == nullptr) std::fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  std::vector<cl_platform_id> platforms(count);
  clGetPlatformIDs(count, platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    cl_uint devices = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &devices) != CL_SUCCESS) devices = 0;
    std::printf("%s\t%s\t%u\n", text_from(clGetPlatformInfo, platform, CL_PLATFORM_NAME).c_str(),
                text_from(clGetPlatformInfo, platform, CL_PLATFORM_VERSION).c_str(), devices);
  }
  std::fflush(stdout);  // a driver may yet crash at exit
}
