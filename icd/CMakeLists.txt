file(GLOB extensions CONFIGURE_DEPENDS api/extensions/*.cpp)
refcl_add_module(refcl-driver
  EXPORTS clIcdGetPlatformIDsKHR clGetExtensionFunctionAddress clGetPlatformInfo refcl_on_finding
  SOURCES api/absent.cpp api/buffer.cpp api/buffer_commands.cpp api/build.cpp api/call.cpp api/context.cpp
          api/device.cpp api/device_info.cpp api/enqueue.cpp api/event.cpp api/faults.cpp api/handles.cpp api/image.cpp
          api/image_commands.cpp api/image_info.cpp api/kernel.cpp api/kernel_info.cpp api/launch.cpp api/memory.cpp
          api/memory_rules.cpp api/platform.cpp api/pointers.cpp api/program.cpp api/queue.cpp api/sampler.cpp
          api/svm.cpp api/reply.cpp api/vendor_info.cpp api/versions.cpp driver/dispatch.cpp driver/exports.cpp ${extensions}
  USES refcl_startup)
set_target_properties(refcl-driver PROPERTIES OUTPUT_NAME refcl)
target_compile_definitions(refcl-driver PRIVATE DRIVER_VERSION="${PROJECT_VERSION}")

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/vendors/refcl.icd CONTENT "$<TARGET_FILE:refcl-driver>\n")
