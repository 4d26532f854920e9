refcl_add_library(refcl_object SOURCES object/loaders.cpp object/object.cpp USES refcl_support)
refcl_add_library(refcl_storage
  SOURCES storage/device_memory.cpp storage/mapping.cpp storage/protected_memory.cpp storage/region.cpp
          storage/storage.cpp
  USES refcl_object)

foreach(name cpu gpu minimal nvidia amd intel adreno mali)
  file(READ profile/${name}.json text)
  string(APPEND built_in_profiles "    {\"${name}\", R\"json(${text})json\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS profile/${name}.json)
endforeach()
configure_file(profile/built_in_profiles.hpp.in built_in_profiles.hpp @ONLY)
refcl_add_library(refcl_profile
  SOURCES profile/profile.cpp profile/profile_text.cpp profile/vendor_queries.cpp
  USES refcl_settings nlohmann_json::nlohmann_json)
target_include_directories(refcl_profile SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

refcl_add_library(refcl_exec
  SOURCES exec/bulk_bytes.cpp exec/dispatcher.cpp exec/engine.cpp exec/kernel_output.cpp exec/prefaulter.cpp
          exec/modules.cpp exec/run_kernel.cpp exec/plain_workers.cpp exec/thread.cpp exec/worker_threads.cpp
  USES refcl_settings refcl_storage ${CMAKE_DL_LIBS})

# A copy of oneTBB under a name of its own. Under the usual name, an application that loads oneTBB later would get this
# one in place of its own, with refcl's threads in it.
find_package(TBB REQUIRED)
find_program(REFCL_PATCHELF patchelf REQUIRED)
set(private_tbb ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/librefcl-tbb.so)
add_custom_command(OUTPUT ${private_tbb} DEPENDS $<TARGET_FILE:TBB::tbb> VERBATIM
  COMMAND ${REFCL_PATCHELF} --set-soname librefcl-tbb.so --output ${private_tbb} $<TARGET_FILE:TBB::tbb>)
add_custom_target(refcl-tbb DEPENDS ${private_tbb})
install(FILES ${private_tbb} DESTINATION ${REFCL_LIBRARY_FOLDER})

refcl_add_module(refcl-workers EXPORTS refcl_start_workers SOURCES exec/arena_workers.cpp USES refcl_exec ${private_tbb})
target_include_directories(refcl-workers SYSTEM PRIVATE $<TARGET_PROPERTY:TBB::tbb,INTERFACE_INCLUDE_DIRECTORIES>)
add_dependencies(refcl-workers refcl-tbb)
if(REFCL_SANITIZE)
  # This file is oneTBB's templates, whose other half is in the packaged library and is not instrumented.
  set_source_files_properties(exec/arena_workers.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread,vptr)
endif()

refcl_add_library(refcl_core
  SOURCES core/commands/command_names.cpp core/commands/kernel_command.cpp core/commands/mapping_command.cpp
          core/context/context.cpp core/context/observer.cpp core/context/platform.cpp
          core/graph/command_event.cpp core/graph/event.cpp core/graph/queue.cpp core/graph/usm_users.cpp
          core/image/color.cpp core/image/device_support.cpp core/image/format.cpp core/image/geometry.cpp
          core/image/image.cpp core/image/sampler.cpp
          core/memory/addressed_buffers.cpp core/memory/memory.cpp
          core/program/device_limits.cpp core/program/kernel.cpp core/program/nd_range.cpp core/program/program.cpp
          core/svm/second_copy.cpp
  USES refcl_exec refcl_profile)

refcl_add_library(refcl_schedule SOURCES schedule/lazy.cpp schedule/random.cpp schedule/serial.cpp USES refcl_core)

refcl_add_library(refcl_footprint SOURCES check/footprint/byte_set.cpp)
refcl_add_library(refcl_foreign_memory SOURCES check/host/foreign_memory.cpp USES refcl_storage)
refcl_add_library(refcl_debugger SOURCES check/report/debugger.cpp USES refcl_settings)
add_subdirectory(check/kernel)
add_subdirectory(check/screen)
# libbacktrace comes with GCC, as a static library in its own folder, where Clang looks for libraries but not headers.
find_path(REFCL_BACKTRACE_INCLUDE backtrace.h HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} PATH_SUFFIXES include REQUIRED)
file(COPY ${REFCL_BACKTRACE_INCLUDE}/backtrace.h DESTINATION ${CMAKE_CURRENT_BINARY_DIR})
refcl_add_library(refcl_check
  SOURCES check/checker.cpp
          check/host/command_races.cpp check/host/descriptions.cpp
          check/host/free_watch.cpp check/host/happens_before.cpp check/host/host_pointers.cpp check/host/lifetimes.cpp
          check/host/shared_memory.cpp check/host/svm_users.cpp check/host/transfer_loans.cpp
          check/host/undeclared_svm.cpp
          check/launch/kernel_checker.cpp
          check/report/call_stack.cpp check/report/googletest.cpp check/report/process.cpp
          check/report/python_stack.cpp
          check/report/reporter.cpp
  USES refcl_screen backtrace)
target_include_directories(refcl_check SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

refcl_add_library(refcl_watch
  SOURCES watch/crash_message.cpp watch/hang_watch.cpp watch/progress.cpp watch/timeline.cpp watch/timeline_file.cpp
  USES refcl_check)

refcl_add_library(refcl_startup SOURCES startup/startup.cpp USES refcl_check refcl_schedule refcl_watch)
