# The names that REFCL_FAIL takes.
file(STRINGS ${OpenCL_INCLUDE_DIR}/CL/cl.h entry_points REGEX "^cl[A-Z][A-Za-z0-9]*\\(")
string(REGEX MATCHALL "cl[A-Z][A-Za-z0-9]*\\(" entry_points "${entry_points}")
list(TRANSFORM entry_points REPLACE "(.*)\\(" "\"\\1\"")
list(JOIN entry_points ", " entry_points)
file(CONFIGURE OUTPUT entry_point_names.hpp
     CONTENT "#include <string_view>\ninline constexpr std::string_view kEntryPointNames[] = {${entry_points}};\n")
refcl_add_library(refcl_base
  SOURCES base/error.cpp base/fault.cpp base/host.cpp base/line_file.cpp base/log.cpp base/object.cpp base/region.cpp
          base/settings.cpp base/storage.cpp base/suppressions.cpp base/text_file.cpp base/words.cpp
  USES refcl_fmt Threads::Threads)
target_include_directories(refcl_base SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

foreach(name cpu gpu minimal)
  file(READ profile/${name}.json ${name}_profile)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS profile/${name}.json)
endforeach()
configure_file(profile/built_in_profiles.hpp.in built_in_profiles.hpp @ONLY)
refcl_add_library(refcl_profile
  SOURCES profile/profile.cpp profile/profile_text.cpp
  USES refcl_base nlohmann_json::nlohmann_json)
target_include_directories(refcl_profile SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

refcl_add_library(refcl_exec
  SOURCES exec/bulk_bytes.cpp exec/crew.cpp exec/dispatcher.cpp exec/engine.cpp exec/kernel_output.cpp
          exec/modules.cpp exec/run_kernel.cpp exec/single_worker.cpp exec/thread.cpp
  USES refcl_base ${CMAKE_DL_LIBS})

find_package(TBB REQUIRED)
refcl_add_module(refcl-workers EXPORTS refcl_start_workers SOURCES exec/arena_workers.cpp USES refcl_exec TBB::tbb)
if(REFCL_SANITIZE)
  # This file is oneTBB's templates, whose other half is in the packaged library and is not instrumented.
  set_source_files_properties(exec/arena_workers.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread,vptr)
endif()
if(REFCL_SANITIZE STREQUAL thread)
  target_compile_definitions(refcl-workers PRIVATE THREAD_SANITIZER_HAND_OFFS)
endif()

refcl_add_library(refcl_core
  SOURCES core/command_event.cpp core/command_names.cpp core/context.cpp core/device_limits.cpp core/event.cpp
          core/image.cpp core/image_color.cpp
          core/image_format.cpp core/image_geometry.cpp core/image_support.cpp core/kernel.cpp core/kernel_command.cpp
          core/mapping.cpp core/memory.cpp core/nd_range.cpp core/observer.cpp core/platform.cpp core/program.cpp
          core/queue.cpp core/sampler.cpp core/second_copy.cpp
  USES refcl_exec refcl_profile)

refcl_add_library(refcl_schedule SOURCES schedule/lazy.cpp schedule/random.cpp schedule/serial.cpp USES refcl_core)

refcl_add_library(refcl_check_base SOURCES check/byte_set.cpp)
add_subdirectory(check/kernel)
# libbacktrace comes with GCC, as a static library in its own folder, where Clang looks for libraries but not headers.
find_path(REFCL_BACKTRACE_INCLUDE backtrace.h HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} PATH_SUFFIXES include REQUIRED)
file(COPY ${REFCL_BACKTRACE_INCLUDE}/backtrace.h DESTINATION ${CMAKE_CURRENT_BINARY_DIR})
refcl_add_library(refcl_check
  SOURCES check/call_stack.cpp check/checker.cpp check/command_races.cpp check/descriptions.cpp
          check/finding_views.cpp check/foreign_memory.cpp check/happens_before.cpp check/host_pointers.cpp
          check/lifetimes.cpp check/reporter.cpp check/shared_memory.cpp check/transfer_loans.cpp
  USES refcl_kernel_check nlohmann_json::nlohmann_json backtrace)
target_include_directories(refcl_check SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

refcl_add_library(refcl_watch SOURCES watch/hang_watch.cpp watch/timeline.cpp watch/trace_file.cpp USES refcl_check)

refcl_add_library(refcl_startup SOURCES startup/startup.cpp USES refcl_check refcl_schedule refcl_watch)
