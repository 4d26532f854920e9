# Libraries that more than one folder uses. Each of the others is found where it is used.

find_package(Threads REQUIRED)
find_package(OpenCL REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(fmt REQUIRED)
find_path(REFCL_SPIRV_HEADERS spirv/unified1/spirv.hpp11 REQUIRED)

set(REFCL_LLVM_ROOT /usr/lib/llvm-22 CACHE PATH "Where LLVM and Clang 22 are installed")

# {fmt} as a static library: an installed refcl must not need libfmt.so, and header-only use is slow to compile.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/fmt_library.cpp CONTENT "#include <fmt/format-inl.h>
namespace fmt::detail {
template auto dragonbox::to_decimal(float) noexcept -> dragonbox::decimal_fp<float>;
template auto dragonbox::to_decimal(double) noexcept -> dragonbox::decimal_fp<double>;
template locale_ref::locale_ref(const std::locale&);
template auto thousands_sep_impl(locale_ref) -> thousands_sep_result<char>;
template auto decimal_point_impl(locale_ref) -> char;
template void buffer<char>::append(const char*, const char*);
}
")
add_library(refcl_fmt STATIC ${PROJECT_BINARY_DIR}/fmt_library.cpp)
target_compile_options(refcl_fmt PRIVATE -w -DFMT_CONSTEVAL=)
target_include_directories(refcl_fmt SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
