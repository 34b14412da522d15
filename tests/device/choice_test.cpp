// Which device and how many cores a process takes, alone or as a rank of a job.
#include <sched.h>

#include <cstdlib>
#include <map>

#include "device/catalog.h"
#include "ferryblas_error.h"
#include "process/cores.h"
#include "process/node.h"
#include "support/catch.h"

namespace ferryblas::device {
namespace {

Description make(const char* name, bool is_gpu, bool is_integrated, bool has_double, Index units) {
  Description device;
  device.platform = is_gpu ? "Vendor" : "Portable Computing Language";
  device.name = name;
  device.is_gpu = is_gpu;
  device.shares_host_memory = is_integrated;
  device.has_double = has_double;
  device.compute_units = units;
  device.megahertz = 1000;
  return device;
}

const Description cpu = make("cpu-skylake", false, true, true, 256);
const Description integrated = make("Iris Xe", true, true, false, 96);
const Description small = make("RTX 4060", true, false, true, 24);
const Description large = make("RTX 4090", true, false, true, 128);

std::size_t chosen(const std::vector<Description>& devices, const char* wanted = "",
                   bool needs_double = false, Index rank = 0) {
  return choose(devices, wanted, needs_double, rank).index;
}

TEST_CASE("an MI300A is no small integrated GPU") {
  Description apu = make("gfx942:sramecc+:xnack-", true, true, true, 228);
  apu.vendor = Vendor::amd;
  CHECK(!apu.is_integrated());
  CHECK(chosen({small, apu, cpu}) == 1);

  Description laptop = apu;
  laptop.name = "gfx90c";
  CHECK(laptop.is_integrated());
  CHECK(chosen({small, laptop, cpu}) == 0);
}

// Leaves only these of the launchers' variables set.
std::pair<Index, Index> share_with(const std::map<std::string, std::string>& variables) {
  for (const char* name :
       {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALRANKID",
        "MPI_LOCALNRANKS", "SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE", "SLURM_NODEID"}) {
    unsetenv(name);
  }
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  return {node_share().rank, node_share().ranks};
}

std::pair<Index, Index> rank_of(Index rank, Index ranks) { return {rank, ranks}; }

TEST_CASE("the best device is a GPU, then one with its own memory, then the largest") {
  CHECK(chosen({cpu, integrated}) == 1);
  CHECK(chosen({cpu, integrated, small}) == 2);
  CHECK(chosen({large, small, cpu}) == 0);
  CHECK(chosen({integrated, cpu}, "", true) == 1);
}

TEST_CASE("a device is named by its index, or by part of its name or its platform's") {
  const std::vector devices = {cpu, small, large};
  CHECK(chosen(devices, "1") == 1);
  CHECK(chosen(devices, "4060") == 1);
  CHECK(chosen(devices, " SKYLAKE ") == 0);
  CHECK(chosen(devices, "portable") == 0);
  CHECK(chosen(devices, "rtx") == 2);
  CHECK(chosen(devices, "6") == 2);  // no index, and too short for a name
  CHECK(chosen(devices, "radeon") == 2);
}

TEST_CASE("with no device that will do, the error says what to install or set") {
  CHECK_THROWS_WITH(chosen({}), ContainsSubstring("pocl-opencl-icd"));
  CHECK_THROWS_WITH(chosen({integrated, cpu}, "iris", true), ContainsSubstring("FERRYBLAS_DEVICE"));
}

TEST_CASE("ranks take equal GPUs in turn") {
  const std::vector devices = {large, small, large};
  for (const Index rank : {0, 1, 2, 3}) {
    CHECK(chosen(devices, "", true, rank) == (rank % 2 == 0 ? 0U : 2U));
    CHECK(chosen(devices, "2", true, rank) == 2);
  }
  CHECK(choose(devices, "", true, 0).equals == 2);
}

TEST_CASE("cards of different vendors rank by what their units can do") {
  const auto card = [](const char* name, Vendor vendor, Index units, Index megahertz, int sm = 0) {
    Description device = make(name, true, false, true, units);
    std::tie(device.vendor, device.megahertz, device.nvidia_architecture) =
        std::tuple(vendor, megahertz, sm);
    return device;
  };
  const std::vector weakest_first = {
      card("gfx803", Vendor::amd, 36, 1340), card("Arc A770", Vendor::intel, 512, 2400),
      card("gfx1100", Vendor::amd, 48, 2300), card("RTX 4090", Vendor::nvidia, 128, 2520, 89),
      card("H100 PCIe", Vendor::nvidia, 114, 1755, 90)};
  for (std::size_t i = 1; i < weakest_first.size(); ++i) {
    CHECK(chosen({weakest_first[i - 1], weakest_first[i]}) == 1);
  }
}

TEST_CASE("a card under two platforms counts once, but each part of a partitioned one counts") {
  Description part = large;
  part.slot = "3:0";
  Description twin = part;
  twin.platform = "Another";
  CHECK(choose(std::vector{part, twin}, "", true, 1).equals == 1);
  CHECK(choose(std::vector{part, part}, "", true, 1).equals == 2);
  twin.slot = "";
  CHECK(choose(std::vector{part, twin}, "", true, 1).equals == 1);
  twin = part;
  twin.platform = "rusticl";
  twin.compute_units *= 2;
  CHECK(chosen({twin, part}) == 1);
  CHECK(chosen({twin, part}, "rusticl") == 0);
}

TEST_CASE("a process learns its place on the node from its launcher") {
  CHECK(share_with({}) == rank_of(0, 1));
  CHECK(share_with({{"MPI_LOCALRANKID", " 2 "}, {"MPI_LOCALNRANKS", "8"}}) == rank_of(2, 8));
  CHECK(share_with({{"MPI_LOCALRANKID", "5"}}) == rank_of(5, 6));
  CHECK(share_with({{"MPI_LOCALRANKID", "-1"}, {"MPI_LOCALNRANKS", "many"}}) == rank_of(0, 1));
  CHECK(share_with({{"MPI_LOCALRANKID", ""}, {"MPI_LOCALNRANKS", "0"}}) == rank_of(0, 1));
  // mpirun inside a Slurm job.
  CHECK(share_with({{"OMPI_COMM_WORLD_LOCAL_RANK", "3"},
                    {"OMPI_COMM_WORLD_LOCAL_SIZE", "4"},
                    {"SLURM_LOCALID", "0"},
                    {"SLURM_STEP_TASKS_PER_NODE", "1(x2)"}}) == rank_of(3, 4));
}

TEST_CASE("Slurm lists the ranks of every node") {
  const std::array<Index, 6> ranks = {4, 4, 3, 8, 8, 8};
  for (std::size_t node = 0; node < ranks.size(); ++node) {
    CHECK(share_with({{"SLURM_LOCALID", "1"},
                      {"SLURM_NODEID", std::to_string(node)},
                      {"SLURM_STEP_TASKS_PER_NODE", "4(x2),3,8(x3)"}}) == rank_of(1, ranks[node]));
  }
  CHECK(share_with({{"SLURM_STEP_TASKS_PER_NODE", "4(x2),3"}}) == rank_of(0, 4));
  CHECK(share_with({{"SLURM_STEP_TASKS_PER_NODE", "4(x"}, {"SLURM_NODEID", "7"}}) == rank_of(0, 1));
}

TEST_CASE("cores are those of the affinity mask, divided among the ranks") {
  share_with({});
  cpu_set_t all;
  REQUIRE(sched_getaffinity(0, sizeof all, &all) == 0);
  CHECK(available_cores() <= CPU_COUNT(&all));

  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
  CHECK(available_cores() == 1);
  REQUIRE(sched_setaffinity(0, sizeof all, &all) == 0);

  share_with({{"MPI_LOCALNRANKS", "100000"}});
  CHECK(available_cores() == 1);
}

}  // namespace
}  // namespace ferryblas::device
