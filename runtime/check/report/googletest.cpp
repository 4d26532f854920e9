// GoogleTest is nearly always linked statically and exports nothing, so its functions are found in the symbol table.
#include "runtime/check/report/googletest.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <string_view>
#include <vector>

namespace refcl::check {
namespace {

// The first members of testing::TestInfo.
struct TestInfo {
  std::string suite;
  std::string name;
};

struct Functions {
  void* (*unit_test)() = nullptr;
  const TestInfo* (*current_test)(void* unit_test) = nullptr;
};

constexpr const char* kUnitTest = "_ZN7testing8UnitTest11GetInstanceEv";
constexpr const char* kCurrentTest = "_ZNK7testing8UnitTest17current_test_infoEv";

template <class T>
std::vector<T> read_array(std::ifstream& file, std::uint64_t offset, std::uint64_t bytes) {
  std::vector<T> elements(bytes / sizeof(T));
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(elements.data()), static_cast<std::streamsize>(elements.size() * sizeof(T)));
  return file ? elements : std::vector<T>();
}

// The executable is the first module.
std::uintptr_t load_address() {
  std::uintptr_t address = 0;
  dl_iterate_phdr([](dl_phdr_info* module, std::size_t,
                     void* data) { return *static_cast<std::uintptr_t*>(data) = module->dlpi_addr, 1; },
                  &address);
  return address;
}

Functions find_functions() {
  void* unit_test = dlsym(RTLD_DEFAULT, kUnitTest);
  void* current_test = dlsym(RTLD_DEFAULT, kCurrentTest);
  dlerror();  // or the application would find these failures there
  bool has_these_strings = false;
  std::ifstream file("/proc/self/exe", std::ios::binary);
  for (const Elf64_Ehdr& header : read_array<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr))) {
    const auto sections = read_array<Elf64_Shdr>(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    for (const Elf64_Shdr& table : sections) {
      if ((table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) || table.sh_link >= sections.size()) continue;
      const auto names = read_array<char>(file, sections[table.sh_link].sh_offset, sections[table.sh_link].sh_size);
      for (const Elf64_Sym& symbol : read_array<Elf64_Sym>(file, table.sh_offset, table.sh_size)) {
        const std::string_view name = symbol.st_name < names.size() ? &names[symbol.st_name] : "";
        if (!name.starts_with("_ZN7testing") && !name.starts_with("_ZNK7testing")) continue;
        has_these_strings |= name.find("cxx11") != std::string_view::npos;
        if (symbol.st_shndx == SHN_UNDEF) continue;
        if (name == kUnitTest) unit_test = reinterpret_cast<void*>(load_address() + symbol.st_value);
        if (name == kCurrentTest) current_test = reinterpret_cast<void*>(load_address() + symbol.st_value);
      }
    }
  }
  if (!has_these_strings || unit_test == nullptr || current_test == nullptr) return {};
  return {reinterpret_cast<decltype(Functions::unit_test)>(unit_test),
          reinterpret_cast<decltype(Functions::current_test)>(current_test)};
}

std::atomic<bool> is_destroyed = false;

}  // namespace

std::string current_googletest_test() {
  static const Functions functions = find_functions();
  if (functions.unit_test == nullptr || is_destroyed) return "";
  void* const unit_test = functions.unit_test();
  // The handler is registered after that object was made, so it runs before the object's destructor.
  [[maybe_unused]] static const int registered = std::atexit([] { is_destroyed = true; });
  const TestInfo* test = functions.current_test(unit_test);
  return test != nullptr ? test->suite + '.' + test->name : "";
}

}  // namespace refcl::check
