# find_package(refcl) gives the program refcl::refcl, and this function, which runs a test with refcl as its only driver:
#
#   refcl_add_test(NAME name [CHECK | SHAKE] [DEVICE profile] [SCHEDULE schedule] [RUNS n] [TIMEOUT seconds]
#                  [OPTIONS option...] [WORKING_DIRECTORY folder] COMMAND program-or-target [argument...])

if(NOT TARGET refcl::refcl)
  get_filename_component(refcl_EXECUTABLE "${CMAKE_CURRENT_LIST_DIR}/../../../bin/refcl" ABSOLUTE)
  add_executable(refcl::refcl IMPORTED)
  set_target_properties(refcl::refcl PROPERTIES IMPORTED_LOCATION "${refcl_EXECUTABLE}")
endif()

function(refcl_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "CHECK;SHAKE" "NAME;DEVICE;SCHEDULE;RUNS;TIMEOUT;WORKING_DIRECTORY" "OPTIONS;COMMAND")
  if(NOT DEFINED arg_NAME OR NOT DEFINED arg_COMMAND OR DEFINED arg_UNPARSED_ARGUMENTS OR (arg_CHECK AND arg_SHAKE))
    message(FATAL_ERROR "refcl_add_test needs NAME and COMMAND, and takes at most one of CHECK and SHAKE")
  endif()

  set(words run)
  if(arg_CHECK)
    set(words check)
  elseif(arg_SHAKE)
    set(words shake)
  endif()
  foreach(option DEVICE SCHEDULE RUNS TIMEOUT)
    if(DEFINED arg_${option})
      string(TOLOWER "--${option}" flag)
      list(APPEND words ${flag} "${arg_${option}}")
    endif()
  endforeach()

  list(POP_FRONT arg_COMMAND program)
  if(TARGET "${program}")
    set(program "$<TARGET_FILE:${program}>")
  endif()
  add_test(NAME "${arg_NAME}" COMMAND refcl::refcl ${words} ${arg_OPTIONS} -- "${program}" ${arg_COMMAND}
           WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}")
endfunction()
