// Every routine of the table, under each of its names.

#include <cstring>
#include <iostream>
#include <thread>

#include "harness/check.h"
#include "harness/draw.h"
#include "harness/libraries.h"
#include "support/catch.h"

using namespace conformance;

namespace {

int level_of(const Entry& entry) {
  const Routine& routine = *entry.routine;
  if (!routine.takes("layout") || routine.kind == Kind::update) return 1;
  return routine.takes("X") ? 2 : 3;
}

// CONFORMANCE_TYPES may leave out some of s, d, c and z, for a device that lacks them.
bool is_wanted(const Entry& entry) {
  const char* const letters = std::getenv("CONFORMANCE_TYPES");
  const auto has = [&](char letter) { return letters == nullptr || std::strchr(letters, letter); };
  return has("sdcz"[entry.type]) && (has('d') || entry.name.find("dsdot") == std::string::npos);
}

Case any_flags(const Entry& entry, Random& random) {
  const std::vector<Case> all = flag_combinations(entry);
  return all[random.below(static_cast<Index>(all.size()))];
}

Case ordinary(const Entry& entry, Random& random, int m, int n, int k, int cap = 0) {
  Case c = any_flags(entry, random);
  const Routine& routine = *entry.routine;
  if (routine.takes("m")) c.m = m;
  c.n = n;
  if (routine.takes("k")) c.k = k;
  if (routine.takes("kl")) std::tie(c.kl, c.ku) = std::pair(k, k / 3);
  c.cap = cap;
  return draw_ordinary(c, random);
}

void check_level(int level) {
  Random random(level);
  std::size_t count = 0;
  for (const Entry& entry : entries()) {
    if (level_of(entry) != level || !is_wanted(entry)) continue;
    // The first two surely have work, so in device mode each name is proved to launch a kernel.
    // The second outgrows its cap.
    std::vector<Case> cases = {ordinary(entry, random, 37, 70, 21)};
    if (!entry.fortran) {
      cases.push_back(level == 3                       ? ordinary(entry, random, 300, 290, 270, 1)
                      : entry.routine->takes("layout") ? ordinary(entry, random, 600, 750, 500, 1)
                                                       : ordinary(entry, random, 0, 300'007, 0, 1));
    }
    while (cases.size() < 24) {
      for (const Case& flags : flag_combinations(entry)) {
        cases.push_back(draw_case(flags, random, 300));
      }
    }
    CHECK(faults_in(cases, Oracle::openblas) == "");
    count += cases.size();
  }
  std::cout << "Level " << level << ": " << count << " cases; " << route_description() << '\n';
}

}  // namespace

TEST_CASE("Level 1 and omatcopy", "[table][level1]") { check_level(1); }
TEST_CASE("Level 2", "[table][level2]") { check_level(2); }
TEST_CASE("Level 3", "[table][level3]") { check_level(3); }

TEST_CASE("Sizes that span panels and transfer chunks", "[.][large]") {
  Random random(4);
  std::vector<Case> cases;
  for (const Entry& entry : entries()) {
    if (entry.fortran || entry.name.ends_with("gemmt")) continue;
    const auto add = [&](int m, int n, int k, int cap) {
      cases.push_back(ordinary(entry, random, m, n, k, cap));
    };
    const int cap = random.pick({0, 0, 8});
    const int longer = (entry.is_complex() ? 1300 : 2100) + static_cast<int>(random.below(900));
    const int shorter = 600 + static_cast<int>(random.below(500));
    if (!entry.routine->takes("layout")) {
      add(0, entry.is_complex() ? 700'001 : 1'300'003, 0, cap);
    } else if (level_of(entry) < 3) {
      add(shorter, longer - 500, 513, cap);
    } else {
      add(longer, shorter, longer - 300, cap);
      add(shorter, longer - 200, shorter + 57, 0);
    }
  }
  // Each array with unmapped gaps takes thousands of the process's mappings.
  const int threads = std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, 8);
  CHECK(faults_in(cases, Oracle::openblas, threads) == "");
  std::cout << "Large: " << cases.size() << " cases; " << route_description() << '\n';
}

TEST_CASE("One call of each routine, for a slow driver", "[.][short]") {
  Random random(6);
  std::vector<Case> cases;
  for (const Entry& entry : entries()) {
    if (entry.fortran || !is_wanted(entry)) continue;
    cases.push_back(ordinary(entry, random, 150, entry.routine->takes("layout") ? 141 : 5003, 37));
  }
  CHECK(faults_in(cases, Oracle::openblas) == "");
  std::cout << "Short: " << cases.size() << " cases; " << route_description() << '\n';
}

TEST_CASE("A few small calls, for a simulator", "[.][simulator]") {
  Random random(5);
  std::size_t count = 0;
  for (const Entry& entry : entries()) {
    // Each routine in one type, taken in turn.
    const std::size_t type = static_cast<std::size_t>(entry.routine - entries()[0].routine) % 4;
    const auto& functions = entry.routine->functions;
    const std::size_t fallback = functions[type ^ 2].name != nullptr ? type ^ 2 : 0;
    if (entry.fortran || entry.type != (functions[type].name != nullptr ? type : fallback))
      continue;
    const int n = entry.routine->takes("layout") ? 37 : 1100;
    CHECK(faults_in({ordinary(entry, random, 35, n, 9)}, Oracle::reference) == "");
    ++count;
  }
  std::cout << "Simulator: " << count << " cases; " << route_description() << '\n';
}
