// Whether an exception would be caught, asked before it is thrown.
#pragma once

#include <span>
#include <typeinfo>

namespace ferryblas {

// Whether one that is thrown here would reach `catch (...)` or a handler for one of `types`. Not if
// it would first leave a noexcept function or an OpenMP region, or meet code without unwind tables.
bool is_handler_waiting(std::span<const std::type_info* const> types);

}  // namespace ferryblas
