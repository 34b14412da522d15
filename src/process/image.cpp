#include "process/image.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

namespace ferryblas {
namespace {

std::uintptr_t page_of(std::uintptr_t address) {
  return address & -static_cast<std::uintptr_t>(getpagesize());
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
  // Those that name no symbol come first, and are most of them.
  return {address(DT_STRTAB), reinterpret_cast<const ElfW(Sym)*>(address(DT_SYMTAB)),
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
