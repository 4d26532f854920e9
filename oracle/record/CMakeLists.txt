refcl_add_module(refcl-recorder
  EXPORTS clIcdGetPlatformIDsKHR clGetExtensionFunctionAddress clGetPlatformInfo
  SOURCES event_calls.cpp job.cpp launch_calls.cpp macros.cpp object_calls.cpp platform_calls.cpp program_calls.cpp
          proxies.cpp queries.cpp real_driver.cpp recorder.cpp transfer_calls.cpp usm_calls.cpp
  USES refcl_exec refcl_trace)
