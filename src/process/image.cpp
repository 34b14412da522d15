#include "process/image.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <string>

namespace ferryblas {
namespace {

std::uintptr_t page_of(std::uintptr_t address) {
  return address & -static_cast<std::uintptr_t>(getpagesize());
}

// The indices of the symbols whose names share a bucket with `name`, in a DT_GNU_HASH table. That
// is four counts, a Bloom filter, the buckets, and a word for each symbol whose lowest bit ends its
// bucket.
std::pair<std::uint32_t, std::uint32_t> gnu_bucket(const std::uint32_t* table,
                                                   std::string_view name) {
  const std::uint32_t bucket_count = table[0];
  const std::uint32_t first_hashed = table[1];
  const std::uint32_t* buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof(*table));
  std::uint32_t hash = 5381;
  for (const unsigned char letter : name) hash = 33 * hash + letter;
  const std::uint32_t begin = bucket_count > 0 ? buckets[hash % bucket_count] : 0;
  if (begin == 0) return {};
  std::uint32_t last = begin;
  while (buckets[bucket_count + last - first_hashed] % 2 == 0) ++last;
  return {begin, last + 1};
}

// Whether the folder of `path` has that file under `name` too, as conda's has libopenblas.so.0
// under libblas.so.3. The loader then knows the object by its inode.
bool is_also_named(const char* path, std::string_view name) {
  std::string link = path;
  link.resize(link.size() - file_name(path).size());
  link += name;
  struct stat first {};
  struct stat second {};
  return stat(link.c_str(), &first) == 0 && stat(path, &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

}  // namespace

std::optional<Image> Image::holding(const void* address) {
  std::optional<Image> found;
  for_each([&](const Image& image) {
    if (image.holds(address)) found = image;
  });
  return found;
}

Image::Extent Image::extent() const {
  Extent extent{UINTPTR_MAX, 0};
  for (const auto& segment : segments()) {
    if (segment.p_type != PT_LOAD) continue;
    extent.begin = std::min(extent.begin, info_.dlpi_addr + segment.p_vaddr);
    extent.end = std::max(extent.end, info_.dlpi_addr + segment.p_vaddr + segment.p_memsz);
  }
  return extent;
}

const ElfW(Phdr) * Image::segment_holding(const void* address, ElfW(Word) type) const {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - info_.dlpi_addr;
  for (const auto& segment : segments()) {
    if (segment.p_type == type && offset - segment.p_vaddr < segment.p_memsz) return &segment;
  }
  return nullptr;
}

bool Image::holds(const void* address) const {
  return segment_holding(address, PT_LOAD) != nullptr;
}

std::span<const ElfW(Dyn)> Image::dynamic_section() const {
  for (const auto& segment : segments()) {
    if (segment.p_type != PT_DYNAMIC) continue;
    const auto* first = reinterpret_cast<const ElfW(Dyn)*>(info_.dlpi_addr + segment.p_vaddr);
    const auto* last = first;
    while (last->d_tag != DT_NULL) ++last;
    return {first, last};
  }
  return {};
}

Image::Tables Image::read_tables() const {
  const auto value = [entries = dynamic_section()](ElfW(Sxword) tag) -> std::uintptr_t {
    const auto entry = std::ranges::find(entries, tag, &ElfW(Dyn)::d_tag);
    return entry != entries.end() ? entry->d_un.d_val : 0;
  };
  // The loader adds the base to these in place, unless the section is read-only.
  const auto address = [&](ElfW(Sxword) tag) {
    const auto* as_it_stands = reinterpret_cast<const char*>(value(tag));
    return holds(as_it_stands) ? as_it_stands
                               : reinterpret_cast<const char*>(info_.dlpi_addr + value(tag));
  };
  const auto relocations = [&](ElfW(Sxword) start, ElfW(Sxword) bytes) {
    return std::span(reinterpret_cast<const Relocation*>(address(start)),
                     value(bytes) / sizeof(Relocation));
  };
  const auto hash_table = [&](ElfW(Sxword) tag) {
    return value(tag) != 0 ? reinterpret_cast<const std::uint32_t*>(address(tag)) : nullptr;
  };
  // The first DT_RELACOUNT relocations name no symbol.
  return {address(DT_STRTAB),
          reinterpret_cast<const ElfW(Sym)*>(address(DT_SYMTAB)),
          hash_table(DT_GNU_HASH),
          hash_table(DT_HASH),
          value(DT_SONAME) != 0 ? address(DT_STRTAB) + value(DT_SONAME) : "",
          relocations(DT_RELA, DT_RELASZ).subspan(value(DT_RELACOUNT)),
          relocations(DT_JMPREL, DT_PLTRELSZ)};
}

std::vector<const char*> Image::needed() const {
  const char* names = read_tables().names;
  std::vector<const char*> found;
  for (const auto& entry : dynamic_section()) {
    if (entry.d_tag == DT_NEEDED) found.push_back(names + entry.d_un.d_val);
  }
  return found;
}

std::vector<Image> Image::dependencies() const {
  std::vector<Image> found;
  for (const std::string_view name : needed()) {
    std::optional<Image> match;
    for_each([&](const Image& other) {
      if (match) return;
      if (file_name(other.path()) == file_name(name) || other.read_tables().soname == name) {
        match = other;
      }
    });
    for_each([&](const Image& other) {
      if (!match && is_also_named(other.path(), name)) match = other;
    });
    if (match) found.push_back(*match);
  }
  return found;
}

const ElfW(Sym) * Image::definition_of(std::string_view symbol) const {
  const Tables tables = read_tables();
  // The second word of a DT_HASH table is the number of symbols.
  const std::uint32_t count = tables.sysv_hash != nullptr ? tables.sysv_hash[1] : 0;
  const auto [begin, end] =
      tables.gnu_hash != nullptr ? gnu_bucket(tables.gnu_hash, symbol) : std::pair{0U, count};
  for (const auto& entry : std::span(tables.symbols + begin, end - begin)) {
    if (entry.st_shndx != SHN_UNDEF && symbol == tables.names + entry.st_name) return &entry;
  }
  return nullptr;
}

std::span<std::byte> Image::find(std::string_view symbol) const {
  const auto* entry = definition_of(symbol);
  if (entry == nullptr || ELF64_ST_TYPE(entry->st_info) == STT_GNU_IFUNC) return {};
  return {reinterpret_cast<std::byte*>(info_.dlpi_addr + entry->st_value), entry->st_size};
}

std::optional<Slot> Image::slot_of(const Tables& tables, const Relocation& relocation,
                                   bool is_call) const {
  const auto& symbol = tables.symbols[ELF64_R_SYM(relocation.r_info)];
  const auto type = ELF64_ST_TYPE(symbol.st_info);
  const bool may_be_function = symbol.st_name != 0 && (type == STT_FUNC || type == STT_NOTYPE);
  if (!may_be_function || relocation.r_offset % sizeof(void*) != 0) return std::nullopt;
  auto** address = reinterpret_cast<void**>(info_.dlpi_addr + relocation.r_offset);
  const void* own = reinterpret_cast<const void*>(info_.dlpi_addr + symbol.st_value);
  const void* held = is_call ? std::atomic_ref(*address).load(std::memory_order_relaxed) : own;
  return Slot{tables.names + symbol.st_name, address, held != own && holds(held)};
}

bool Image::has_slot_for(std::string_view symbol) const {
  bool found = false;
  for_each_slot([&](const Slot& slot) { found = found || symbol == slot.symbol; });
  return found;
}

bool Image::exchange(void** slot, void* expected, void* wanted) const {
  const auto* segment = segment_holding(slot, PT_LOAD);
  if (segment == nullptr || (segment->p_flags & PF_W) == 0) return false;
  // The loader protects only whole pages of this segment.
  const auto* sealed = segment_holding(slot, PT_GNU_RELRO);
  const std::uintptr_t page = page_of(reinterpret_cast<std::uintptr_t>(slot));
  const bool is_sealed =
      sealed != nullptr && page < page_of(info_.dlpi_addr + sealed->p_vaddr + sealed->p_memsz);
  const auto allow = [&](int access) {
    return !is_sealed || mprotect(reinterpret_cast<void*>(page), getpagesize(), access) == 0;
  };
  if (!allow(PROT_READ | PROT_WRITE)) return false;
  const bool is_done = std::atomic_ref(*slot).compare_exchange_strong(expected, wanted);
  allow(PROT_READ);
  return is_done;
}

}  // namespace ferryblas
