find_package(CLI11 REQUIRED)

refcl_add_library(refcl_cli_support
  SOURCES support/driver.cpp support/executable.cpp support/installation.cpp support/interruption.cpp
          support/journal.cpp support/junit.cpp support/own_time.cpp support/process.cpp support/shard.cpp
          support/text.cpp support/variables.cpp
  USES refcl_profile)

refcl_add_library(refcl_description
  SOURCES profile/clinfo.cpp profile/clinfo_values.cpp profile/description.cpp profile/device_report.cpp
  USES refcl_cli_support)
target_compile_definitions(refcl_description PRIVATE REFCL_VERSION="${PROJECT_VERSION}")

add_executable(refcl-command
  main.cpp check.cpp compare.cpp conform.cpp cover.cpp extract.cpp fuzz.cpp profile.cpp record.cpp reduce.cpp replay.cpp
  run.cpp shake.cpp check/ctest_names.cpp check/finding_display.cpp check/merged_findings.cpp check/sarif.cpp
  conform/cases.cpp conform/results.cpp cover/merged_coverage.cpp cover/reports.cpp fuzz/faults.cpp fuzz/host_hunt.cpp
  fuzz/kernel_hunt.cpp oracle/judging.cpp oracle/recording.cpp reduce/reducer.cpp reduce/result_folder.cpp
  reduce/scratch_folder.cpp reduce/symptom.cpp reduce/trial.cpp support/application.cpp support/outputs.cpp)
target_link_libraries(refcl-command PRIVATE refcl_cli_support refcl_description refcl_random_graphs refcl_random_kernels
                                            refcl_reduce refcl_trace CLI11::CLI11)
target_compile_definitions(refcl-command PRIVATE REFCL_VERSION="${PROJECT_VERSION}")
target_compile_options(refcl-command PRIVATE -O0)  # optimizing CLI11 takes long and gains nothing
set_target_properties(refcl-command PROPERTIES OUTPUT_NAME refcl RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS refcl-command RUNTIME DESTINATION bin)

target_sources(refcl-command PRIVATE help/completion.cpp help/manual_page.cpp)
set(manual ${PROJECT_BINARY_DIR}/share/man/man1)
set(completions ${PROJECT_BINARY_DIR}/share/bash-completion/completions)
add_custom_command(TARGET refcl-command POST_BUILD VERBATIM
  COMMAND ${CMAKE_COMMAND} -E make_directory ${manual} ${completions}
  COMMAND refcl-command --print-manual-page > ${manual}/refcl.1
  COMMAND refcl-command --print-bash-completion > ${completions}/refcl
  BYPRODUCTS ${manual}/refcl.1 ${completions}/refcl)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION share)

# What loads a driver is a program of its own, so that none is ever loaded into the command.
foreach(name describe platforms)
  add_executable(refcl-${name} ${name}.cpp)
  target_link_libraries(refcl-${name} PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
  set_target_properties(refcl-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  install(TARGETS refcl-${name} RUNTIME DESTINATION ${REFCL_LIBRARY_FOLDER})
endforeach()
target_link_libraries(refcl-describe PRIVATE refcl_core refcl_description)
target_include_directories(refcl-platforms PRIVATE ${PROJECT_SOURCE_DIR})

add_dependencies(refcl-command refcl-cases refcl-describe refcl-driver refcl-platforms)

# pytest finds the plugin by its entry point. If a script replaces PYTHONPATH, pytest just runs without it.
set(python ${PROJECT_BINARY_DIR}/share/refcl/python)
configure_file(check/refcl_pytest.py ${python}/refcl_pytest.py COPYONLY)
set(distribution ${python}/refcl_pytest-${PROJECT_VERSION}.dist-info)
file(CONFIGURE OUTPUT ${distribution}/METADATA
     CONTENT "Metadata-Version: 2.1\nName: refcl-pytest\nVersion: ${PROJECT_VERSION}\n")
file(CONFIGURE OUTPUT ${distribution}/entry_points.txt CONTENT "[pytest11]\nrefcl = refcl_pytest\n")
