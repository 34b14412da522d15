// Figures are formatted from integers, so that neither a locale nor a floating-point flag matters.
#include "stats/summary.h"

#include <algorithm>
#include <cstdio>

#include "core/text.h"

namespace ferryblas {
namespace {

constexpr std::size_t most_processes = 20;

// `amount` over `unit`, with so many decimals.
std::string quotient(__int128 amount, std::int64_t unit, int decimals) {
  std::int64_t scale = 1;
  for (int i = 0; i < decimals; ++i) scale *= 10;
  const auto scaled = static_cast<std::int64_t>(amount * scale / std::max<std::int64_t>(unit, 1));
  std::string whole = std::string(scaled < 0 ? "-" : "") + std::to_string(std::abs(scaled) / scale);
  if (decimals == 0) return whole;
  return whole + '.' + std::to_string(scale + std::abs(scaled) % scale).substr(1);
}

std::string milliseconds(std::int64_t nanoseconds) { return quotient(nanoseconds, 1'000'000, 3); }
std::string seconds(std::int64_t nanoseconds) {
  return quotient(nanoseconds, 1'000'000'000, 2) + " s";
}

std::string row(const std::array<std::string, 8>& cells) {
  std::array<char, 256> line{};
  std::snprintf(line.data(), line.size(), "  %-10s %-7s %9s %12s %10s %7s %9s  ", cells[0].c_str(),
                cells[1].c_str(), cells[2].c_str(), cells[3].c_str(), cells[4].c_str(),
                cells[5].c_str(), cells[6].c_str());
  return line.data() + cells[7] + '\n';
}

// The reasons that took the most time come first.
std::string why(const std::map<std::string, Tally>& reasons, const Tally& total) {
  if (reasons.size() == 1) return reasons.begin()->first;
  std::multimap<std::int64_t, std::string> sorted;
  for (const auto& [reason, tally] : reasons) sorted.emplace(-tally.nanoseconds, reason);
  std::string text;
  for (const auto& [time, reason] : sorted) {
    text.append(text.empty() ? "" : ", ").append(reason).append(" ");
    text.append(quotient(__int128{-100} * time + total.nanoseconds / 2, total.nanoseconds, 0))
        .append("%");
  }
  return text;
}

void add_if_new(std::vector<std::string>& known, std::string_view text) {
  if (!text.empty() && std::ranges::count(known, text) == 0) known.emplace_back(text);
}

}  // namespace

void Summary::add(const Ledger& ledger, std::string_view hosts) {
  Process& process = processes_[ledger.process];
  process.program = in_quotes(ledger.program.view());
  if (!ledger.device.view().empty()) process.device = ledger.device.view();
  add_if_new(devices_, process.device);
  kernel_launches_ += ledger.kernel_launches;
  std::ranges::transform(double_operations_, ledger.double_operations, double_operations_.begin(),
                         std::plus());
  std::int64_t in_calls = 0;
  for (const Ledger::Entry& entry : ledger.entries) {
    if (entry.tally.calls == 0) continue;
    const std::pair key{std::string(entry.routine.view()), entry.is_on_device()};
    rows_[key][std::string(entry.reason.view())] += entry.tally;
    process.routes[entry.is_on_device()] += entry.tally;
    in_calls += entry.tally.wall;
  }
  if (ledger.last_call > 0) {
    // Large calls take no notice of small ones beside them, so together they may exceed the span.
    sum_of_spans_ += std::max(ledger.last_call - ledger.first_call, in_calls);
    first_call_ = std::min(first_call_, ledger.first_call);
    last_call_ = std::max(last_call_, ledger.last_call);
  }
  for (std::size_t end = 0; (end = hosts.find('\n')) != hosts.npos; hosts.remove_prefix(end + 1)) {
    add_if_new(hosts_, hosts.substr(0, end + 1));
  }
}

// Processes that ran side by side share the wall time.
std::int64_t Summary::per_process(std::int64_t nanoseconds) const {
  const std::int64_t span = std::max<std::int64_t>(last_call_ - first_call_, 1);
  return static_cast<std::int64_t>(__int128{nanoseconds} * span / std::max(sum_of_spans_, span));
}

std::string Summary::rows(std::int64_t wall) const {
  std::string text =
      row({"routine", "route", "calls", "ms", "GFLOP/s", "of run", "saved ms", "why"});
  for (const auto& [key, reasons] : rows_) {
    Tally total{};
    for (const auto& [reason, tally] : reasons) total += tally;
    text += row({key.first, key.second ? "device" : "host", std::to_string(total.calls),
                 milliseconds(total.nanoseconds), quotient(total.operations, total.nanoseconds, 3),
                 quotient(__int128{100} * per_process(total.wall), wall, 1) + '%',
                 total.estimates > 0 ? quotient(per_process(total.saved), 1'000'000, 0) : "-",
                 why(reasons, total)});
  }
  return text;
}

// The busiest come first.
std::string Summary::processes() const {
  std::multimap<std::int64_t, std::string> lines;
  for (const auto& [id, process] : processes_) {
    const auto& [host, device] = process.routes;
    std::string line = "  process " + std::to_string(id) + ' ' + process.program + ": " +
                       seconds(host.wall) + " on the host";
    if (device.calls > 0)
      line.append(", ").append(seconds(device.wall)).append(" on ").append(process.device);
    lines.emplace(-host.wall - device.wall, line + '\n');
  }
  std::string text;
  for (std::size_t shown = 0; const auto& [time, line] : lines) {
    if (shown++ < most_processes) text += line;
  }
  if (lines.size() <= most_processes) return text;
  return text + "  and " + std::to_string(lines.size() - most_processes) + " more processes\n";
}

// Lines of the form "... of MODULE: HOST" that end alike are folded into the first.
std::string Summary::hosts() const {
  const auto host_in = [](const std::string& line) {
    return line.substr(std::min(line.find(": "), line.size()));
  };
  std::string text;
  for (const std::string& line : hosts_) {
    const std::string host = host_in(line);
    if (*std::ranges::find(hosts_, host, host_in) != line) continue;
    const auto others = std::ranges::count(hosts_, host, host_in) - 1;
    text += line.substr(0, line.size() - host.size());
    text += (others > 0 ? " and " + std::to_string(others) + " more" : "") + host;
  }
  return text;
}

std::string Summary::integers() const {
  const auto [floating, integer, recomputed] = double_operations_;
  if (integer == 0) return {};
  return "ferryblas: on the device, " + quotient(__int128{100} * integer, floating + integer, 1) +
         "% of products in double precision were from integers, and " +
         quotient(__int128{100} * recomputed, integer, 2) + "% of those were computed again\n";
}

std::string Summary::text(std::int64_t wall) const {
  if (rows_.empty() && hosts_.empty()) return {};
  std::string devices;
  for (const std::string& device : devices_)
    devices.append(devices.empty() ? "" : " and ").append(device);
  Tally total{};
  for (const auto& [id, process] : processes_) (total += process.routes[0]) += process.routes[1];
  const std::int64_t outside = std::max<std::int64_t>(wall - per_process(total.wall), 0);
  std::string text = "ferryblas: summary (device: " + (devices.empty() ? "not opened" : devices) +
                     ", " + std::to_string(kernel_launches_) + " kernel launches)\n" + rows(wall) +
                     processes() + hosts() + integers() + "ferryblas: the run took " +
                     seconds(wall) + ", of which " + seconds(outside) + " was outside these calls";
  if (total.estimates > 0) {
    text += (total.saved < 0 ? "; by estimate, the device's calls lost "
                             : "; by estimate, the device's calls saved ") +
            seconds(std::abs(per_process(total.saved)));
  }
  return text + '\n';
}

}  // namespace ferryblas
