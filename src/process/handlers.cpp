// Reads each frame's exception table, as the C++ runtime does while it searches for a handler. The
// runtime's own search cannot be asked without throwing, and ends the program if it finds none.
#include "process/handlers.h"

#include <dlfcn.h>
#include <unwind.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace ferryblas {
namespace {

// DWARF's pointer encodings, DW_EH_PE_*. The lower four bits give the format.
enum Encoding : std::uint8_t {
  uleb128 = 0x01,
  udata4 = 0x03,
  sleb128 = 0x09,
  sdata4 = 0x0b,
  pc_relative = 0x10,
  indirect = 0x80,
  omitted = 0xff,
};

constexpr int format_of(int encoding) { return encoding & 0x0f; }
constexpr int fixed_size_of(int encoding) { return (encoding & 0x07) == udata4 ? 4 : 8; }

struct TableReader {
  const std::uint8_t* at;

  template <class Value>
  Value fixed() {
    Value value;
    std::memcpy(&value, at, sizeof value);
    at += sizeof value;
    return value;
  }

  std::intptr_t leb128(bool is_signed) {
    std::intptr_t value = 0;
    for (int shift = 0;; shift += 7) {
      const std::intptr_t byte = *at++;
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return is_signed && byte >= 0x40 ? value - (0x80L << shift) : value;
    }
  }

  std::intptr_t number(int encoding) {
    switch (format_of(encoding)) {
      case uleb128: return leb128(false);
      case sleb128: return leb128(true);
      case udata4: return fixed<std::uint32_t>();
      case sdata4: return fixed<std::int32_t>();
      default: return fixed<std::intptr_t>();
    }
  }

  const void* pointer(int encoding) {
    const auto place = reinterpret_cast<std::intptr_t>(at);
    const std::intptr_t value = number(encoding);
    if (value == 0) return nullptr;
    const auto* address =
        reinterpret_cast<const void* const*>(value + ((encoding & pc_relative) != 0 ? place : 0));
    return (encoding & indirect) != 0 ? *address : address;
  }
};

struct HandlerSearch {
  std::span<const std::type_info* const> types;
  bool is_found = false;

  // By name, since the program's C++ runtime is not ours. Another language's types have none.
  bool is_caught_by(const std::type_info* handled) const {
    if (handled == nullptr) return true;
    const char* name = reinterpret_cast<const char* const*>(handled)[1];
    Dl_info place{};
    return dladdr(name, &place) != 0 && std::ranges::any_of(types, [&](const std::type_info* type) {
             return std::strcmp(type->name(), name) == 0;
           });
  }

  // Whether the exception would leave the frame. `offset` is that of its call in the function.
  bool passes(TableReader table, std::intptr_t offset) {
    if (const int encoding = table.fixed<std::uint8_t>(); encoding != omitted)
      table.number(encoding);  // the base of the landing pads
    const int type_encoding = table.fixed<std::uint8_t>();
    const std::intptr_t to_types = type_encoding != omitted ? table.leb128(false) : 0;
    const std::uint8_t* end_of_types = table.at + to_types;
    const int site_encoding = table.fixed<std::uint8_t>();
    const std::intptr_t size_of_sites = table.leb128(false);
    const std::uint8_t* actions = table.at + size_of_sites;

    while (table.at < actions) {
      const std::intptr_t start = table.number(site_encoding);
      const std::intptr_t length = table.number(site_encoding);
      table.number(site_encoding);  // the landing pad
      const std::intptr_t first_action = table.leb128(false);
      if (offset < start || offset >= start + length) continue;
      if (first_action == 0) return true;
      for (TableReader action{actions + first_action - 1};;) {
        const std::intptr_t filter = action.leb128(true);  // 0 cleans up, and below 0 is throw()
        TableReader type{end_of_types - filter * fixed_size_of(type_encoding)};
        is_found = filter > 0 &&
                   is_caught_by(static_cast<const std::type_info*>(type.pointer(type_encoding)));
        if (is_found || filter < 0) return false;
        const std::intptr_t to_next = TableReader(action).leb128(true);
        if (to_next == 0) return true;
        action.at += to_next;
      }
    }
    return false;  // a call that is not listed must not throw
  }
};

_Unwind_Reason_Code search_frame(_Unwind_Context* frame, void* search) {
  const auto* table = static_cast<const std::uint8_t*>(_Unwind_GetLanguageSpecificData(frame));
  if (table == nullptr) return _URC_NO_REASON;
  int is_exact = 0;
  const _Unwind_Ptr after_call = _Unwind_GetIPInfo(frame, &is_exact);
  const _Unwind_Ptr offset = after_call - (is_exact != 0 ? 0 : 1) - _Unwind_GetRegionStart(frame);
  return static_cast<HandlerSearch*>(search)->passes({table}, static_cast<std::intptr_t>(offset))
             ? _URC_NO_REASON
             : _URC_NORMAL_STOP;
}

}  // namespace

bool is_handler_waiting(std::span<const std::type_info* const> types) {
  HandlerSearch search{types};
  _Unwind_Backtrace(search_frame, &search);
  return search.is_found;
}

}  // namespace ferryblas
