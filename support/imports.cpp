#include "support/imports.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <span>

namespace refcl {
namespace {

class Module {
 public:
  explicit Module(const dl_phdr_info& info) : base_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {}

  bool contains(const void* address) const { return segment_with(address, PT_LOAD) != nullptr; }

  // The dynamic loader lists a module before it has filled its import table, but finds it only afterwards.
  bool is_relocated() const {
    dl_find_object found;
    return dynamic_section() == nullptr || _dl_find_object(const_cast<Elf64_Dyn*>(dynamic_section()), &found) == 0;
  }

  // Calls visit(slot, is_call) for each slot of the import table that holds the function's address.
  // A module that has the address in its data may compare the two, so then only the slots of calls are visited.
  template <class Visit>
  void for_each_slot(std::string_view function, Visit visit) const {
    const auto* symbols = table<Elf64_Sym>(DT_SYMTAB);
    const char* names = table<char>(DT_STRTAB);
    // Relative relocations come first, and a large module has hundreds of thousands.
    const auto others = relocations(DT_RELA, DT_RELASZ).subspan(value_of(DT_RELACOUNT));
    const bool is_in_data = std::ranges::any_of(others, [&](const Elf64_Rela& relocation) {
      return ELF64_R_TYPE(relocation.r_info) == R_X86_64_64 &&
             names + symbols[ELF64_R_SYM(relocation.r_info)].st_name == function;
    });
    for (const std::span<const Elf64_Rela> list : {relocations(DT_JMPREL, DT_PLTRELSZ), others}) {
      for (const Elf64_Rela& relocation : list) {
        const auto type = ELF64_R_TYPE(relocation.r_info);
        if (type != R_X86_64_JUMP_SLOT && (type != R_X86_64_GLOB_DAT || is_in_data)) continue;
        const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
        if (names + symbol.st_name == function)
          visit(*reinterpret_cast<const void**>(base_ + relocation.r_offset), type == R_X86_64_JUMP_SLOT);
      }
    }
  }

  void write(const void*& slot, const void* value) const {
    const auto page_size = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
    const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(&slot) / page_size * page_size;
    // The dynamic loader protects this segment up to the last page that it fills.
    const Elf64_Phdr* relro = segment_with(&slot, PT_GNU_RELRO);
    const bool is_protected = relro != nullptr && page + page_size <= base_ + relro->p_vaddr + relro->p_memsz;
    if (is_protected && mprotect(reinterpret_cast<void*>(page), page_size, PROT_READ | PROT_WRITE) != 0) return;
    std::atomic_ref(slot).store(value, std::memory_order_release);
    if (is_protected) mprotect(reinterpret_cast<void*>(page), page_size, PROT_READ);
  }

 private:
  const Elf64_Phdr* segment_with(const void* address, Elf64_Word type) const {
    for (const Elf64_Phdr& segment : segments_) {
      const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - base_ - segment.p_vaddr;
      if (segment.p_type == type && offset < segment.p_memsz) return &segment;
    }
    return nullptr;
  }

  const Elf64_Dyn* dynamic_section() const {
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type == PT_DYNAMIC) return reinterpret_cast<const Elf64_Dyn*>(base_ + segment.p_vaddr);
    }
    return nullptr;
  }

  std::uintptr_t value_of(Elf64_Sxword tag) const {
    for (const Elf64_Dyn* entry = dynamic_section(); entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
    return 0;
  }

  // glibc adds the base to these addresses in place, unless the section is read-only.
  template <class T>
  const T* table(Elf64_Sxword tag) const {
    const std::uintptr_t value = value_of(tag);
    return reinterpret_cast<const T*>(contains(reinterpret_cast<const void*>(value)) ? value : base_ + value);
  }

  std::span<const Elf64_Rela> relocations(Elf64_Sxword start, Elf64_Sxword size) const {
    return {table<Elf64_Rela>(start), value_of(size) / sizeof(Elf64_Rela)};
  }

  const std::uintptr_t base_;
  const std::span<const Elf64_Phdr> segments_;
};

// No module is unloaded meanwhile, and no other thread is in such a loop.
template <class Visit>
void for_each_module(Visit visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* data) {
        (*static_cast<Visit*>(data))(Module(*info));
        return 0;
      },
      &visit);
}

}  // namespace

const void* imported_address(std::string_view function) {
  const void* address = nullptr;
  for_each_module([&](const Module& module) {
    if (!module.contains(reinterpret_cast<const void*>(&imported_address))) return;
    module.for_each_slot(function, [&](const void* slot, bool is_call) {
      if (is_call) address = slot;
    });
  });
  return address;
}

bool redirect_imports(std::string_view function, const void* from, const void* to) {
  bool has_seen_all = true;
  for_each_module([&](const Module& module) {
    if (!module.is_relocated()) {
      has_seen_all = false;
      return;
    }
    module.for_each_slot(function, [&](const void*& slot, bool is_call) {
      // Until its first call, a slot leads back into its own module.
      if (slot != to && (slot == from || (is_call && module.contains(slot)))) module.write(slot, to);
    });
  });
  return has_seen_all;
}

std::uint64_t modules_ever_loaded() {
  std::uint64_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* data) {
        *static_cast<std::uint64_t*>(data) = info->dlpi_adds;
        return 1;
      },
      &count);
  return count;
}

}  // namespace refcl
