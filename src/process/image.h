// The objects of this process as the dynamic loader has laid them out in memory. Nothing here takes
// a reference to one, runs any of its code, or waits for a dlopen or dlclose that is under way.
#pragma once

#include <link.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace ferryblas {

// A word that the loader fills with the address of a symbol.
struct Slot {
  const char* symbol;
  void** address;
  bool is_unbound;  // it leads to the loader, which will bind it at its first call
};

inline std::string_view file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

class Image {
 public:
  explicit Image(const dl_phdr_info& info) : info_(info) {}

  // Visits each in the order of loading. Meanwhile none comes or goes, and no other thread visits.
  template <class Visit>
  static void for_each(Visit visit) {
    const auto each = [](dl_phdr_info* info, std::size_t, void* erased) {
      (*static_cast<Visit*>(erased))(Image(*info));
      return 0;
    };
    dl_iterate_phdr(each, &visit);
  }

  // Runs `body` while no object comes or goes. Outside it, an Image is safe to read only if
  // something keeps its object loaded.
  template <class Body>
  static void while_all_stay(Body body) {
    const auto once = [](dl_phdr_info*, std::size_t, void* erased) {
      (*static_cast<Body*>(erased))();
      return 1;
    };
    dl_iterate_phdr(once, &body);
  }

  static std::optional<Image> holding(const void* address);

  // Empty for the program.
  const char* path() const { return info_.dlpi_name; }

  struct Extent {
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
  };
  Extent extent() const;
  bool holds(const void* address) const;

  // How many objects the process has ever loaded, and unloaded.
  std::uint64_t loads() const { return info_.dlpi_adds; }
  std::uint64_t unloads() const { return info_.dlpi_subs; }

  // The names of the objects that it depends on directly.
  std::vector<const char*> needed() const;

  // Those objects, as far as their file names, their sonames or links beside them identify them.
  std::vector<Image> dependencies() const;

  // Whether this very object exports the symbol.
  bool defines(std::string_view symbol) const { return definition_of(symbol) != nullptr; }

  // The function or variable of that name. Its data() is null if there is none, or if only the
  // loader can compute its address.
  std::span<std::byte> find(std::string_view symbol) const;

  template <class Visit>
  void for_each_slot(Visit visit) const {
    const Tables tables = read_tables();
    for (const Relocation& relocation : tables.data) {
      if (const auto slot = slot_of(tables, relocation, false)) visit(*slot);
    }
    for (const Relocation& relocation : tables.calls) {
      if (const auto slot = slot_of(tables, relocation, true)) visit(*slot);
    }
  }
  bool has_slot_for(std::string_view symbol) const;

  // Replaces what one of its slots holds, even if the loader has since made that read-only. Only
  // for an object that is wholly relocated. False if it cannot be written, or holds another value.
  bool exchange(void** slot, void* expected, void* wanted) const;

 private:
  using Relocation = ElfW(Rela);
  struct Tables {
    const char* names = nullptr;
    const ElfW(Sym) * symbols = nullptr;
    const std::uint32_t* gnu_hash = nullptr;  // an object has at least one of these two
    const std::uint32_t* sysv_hash = nullptr;
    const char* soname = "";
    std::span<const Relocation> data;
    std::span<const Relocation> calls;
  };

  std::span<const ElfW(Phdr)> segments() const { return {info_.dlpi_phdr, info_.dlpi_phnum}; }
  const ElfW(Phdr) * segment_holding(const void* address, ElfW(Word) type) const;
  std::span<const ElfW(Dyn)> dynamic_section() const;
  Tables read_tables() const;
  const ElfW(Sym) * definition_of(std::string_view symbol) const;
  std::optional<Slot> slot_of(const Tables& tables, const Relocation& relocation,
                              bool is_call) const;

  dl_phdr_info info_;
};

}  // namespace ferryblas
