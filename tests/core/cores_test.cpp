#include "process/cores.h"

#include <fstream>
#include <map>

#include "support/catch.h"

namespace ferryblas {
namespace {

std::optional<Index> quota_with(const std::string& groups,
                                std::map<std::string, std::string> files) {
  std::string root = std::filesystem::temp_directory_path() / "ferryblas-XXXXXX";
  REQUIRE(mkdtemp(root.data()) != nullptr);
  files["../../../proc/self/cgroup"] = groups;
  for (const auto& [name, text] : files) {
    const auto path = (std::filesystem::path(root) / "sys/fs/cgroup" / name).lexically_normal();
    create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  }
  const auto quota = cgroup_quota(root);
  std::filesystem::remove_all(root);
  return quota;
}

TEST_CASE("the tightest quota counts, in cgroups of either version") {
  CHECK(quota_with("0::/", {{"cpu.max", "max 100000"}}) == std::nullopt);
  CHECK(quota_with("0::/", {{"cpu.max", "250000 100000"}}) == 3);
  CHECK(quota_with("0::/jobs/one", {{"jobs/cpu.max", "400000 100000"},
                                    {"jobs/one/cpu.max", "max 100000"},
                                    {"jobs/two/cpu.max", "100000 100000"}}) == 4);
  const std::string version1 = "5:cpuset:/other\n3:cpu,cpuacct:/docker/x";
  for (const std::string folder : {"cpu,cpuacct/", "cpu,cpuacct/docker/x/"}) {
    const auto quota = [&](const char* microseconds) {
      return quota_with(version1, {{folder + "cpu.cfs_quota_us", microseconds},
                                   {folder + "cpu.cfs_period_us", "50000"}});
    };
    CHECK(quota("100000") == 2);
    CHECK(quota("-1") == std::nullopt);
  }
}

}  // namespace
}  // namespace ferryblas
