# librefcl-compiler.so: Clang, LLVM and the built-in library, behind one entry point.

if(REFCL_PREBUILT_COMPILER)
  file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  file(CREATE_LINK ${REFCL_PREBUILT_COMPILER} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/librefcl-compiler.so SYMBOLIC)
  add_custom_target(refcl-compiler)
  return()
endif()

find_program(REFCL_CLANG clang PATHS ${REFCL_LLVM_ROOT}/bin NO_DEFAULT_PATH REQUIRED)
find_program(REFCL_LLVM_CONFIG llvm-config PATHS ${REFCL_LLVM_ROOT}/bin NO_DEFAULT_PATH REQUIRED)
find_library(REFCL_ZLIB libz.a REQUIRED)
find_library(REFCL_ZSTD libzstd.a REQUIRED)

# LLVM's own CMake package would bring in Z3, libxml2, libedit and the shared LLVM, none of which the compiler calls.
execute_process(
  COMMAND ${REFCL_LLVM_CONFIG} --link-static --libfiles coverage frontenddriver frontendhlsl frontendopenmp irreader
          linker lto option orcjit passes windowsdriver x86asmparser x86codegen
  OUTPUT_VARIABLE llvm_archives OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_archives)
list(FILTER llvm_archives EXCLUDE REGEX "libPolly")

add_library(refcl_llvm_headers INTERFACE)
target_include_directories(refcl_llvm_headers SYSTEM INTERFACE ${REFCL_LLVM_ROOT}/include)

add_library(refcl_llvm INTERFACE)
target_link_libraries(refcl_llvm INTERFACE refcl_llvm_headers ${llvm_archives} ${REFCL_ZLIB} ${REFCL_ZSTD}
                                           Threads::Threads ${CMAKE_DL_LIBS})

# refcl_embed(TARGET SYMBOL FILE): links FILE into TARGET, where support/embedded.hpp finds it.
function(refcl_embed target symbol file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "#include \"compiler/support/embedded.hpp\"
REFCL_DEFINE_EMBEDDED(${symbol}, \"${file}\");
")
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file})
  target_sources(${target} PRIVATE ${source})
endfunction()

refcl_add_library(refcl_compiler_support
  SOURCES support/allocation.cpp support/deep_stack.cpp support/llvm_setup.cpp
  USES refcl_llvm refcl_support)
target_link_options(refcl_compiler_support INTERFACE LINKER:--wrap=_ZN4llvm15allocate_bufferEmm,--wrap=_Znwm)
foreach(folder cache ir library builtins/math spirv frontend sources coverage debug instrument vectorize passes jit
               outline)
  add_subdirectory(${folder})
endforeach()

refcl_add_module(refcl-compiler
  EXPORTS refcl_compiler refcl_outline __jit_debug_descriptor __jit_debug_register_code
  SOURCES entry/compiler.cpp entry/inspector.cpp
  USES refcl_frontend refcl_jit refcl_sources)
target_link_libraries(refcl-compiler PRIVATE refcl_outline)
target_link_options(refcl-compiler PRIVATE LINKER:--wrap=__cxa_atexit,--undefined=refcl_outline)
# LLVM's archives come with debug information in a form that makes Valgrind give up.
target_link_options(refcl-compiler PRIVATE $<$<CONFIG:Release>:LINKER:--strip-debug>)
# Every process that builds a program pays for loading this library, and LLVM's tables hold 150,000 pointers.
target_link_options(refcl-compiler PRIVATE LINKER:-z,pack-relative-relocs)
