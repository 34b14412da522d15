// The subcommands of bench_parts.
#pragma once

#include <string>
#include <vector>

#include "core/scalar.h"

namespace ferryblas::bench {

// Prints the rates of our multiply kernels and of CLBlast's gemm on resident operands.
void compare_kernels(const std::vector<Index>& orders);

// Prints the rates of dgemm on resident operands in each way, for a square result.
void compare_ways(Index order, const std::vector<Index>& depths);

// Writes the copies and kernels of one call in the JSON trace format that Perfetto opens.
void write_trace(const std::string& routine, Index order, const std::string& path);

}  // namespace ferryblas::bench
