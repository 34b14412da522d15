// A batch of products in one call, against a loop over OpenBLAS's dgemm.
//   routing_batch [ORDER COUNT]...
#include "pair.h"

namespace {

using namespace routing;

void compare(const Blas& ours, int n, int count) {
  const std::size_t each = std::size_t{1} * n * n;
  std::vector<double> a(each * count), b(a.size()), looped(a.size()), batched(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    a[i] = static_cast<double>(i % 7) - 3;
    b[i] = static_cast<double>(i % 11) - 5;
  }
  const auto loop = [&] {
    for (std::size_t at = 0; at < a.size(); at += each) {
      cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, &a[at], n, &b[at], n, 0,
                  &looped[at], n);
    }
  };
  const auto batch = [&, multiply = FUNCTION(ours, cblas_dgemm_batch_strided)] {
    multiply(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a.data(), n, n * n, b.data(), n,
             n * n, 0, batched.data(), n, n * n, count);
  };
  const auto milliseconds = [](const auto& call) {
    std::vector<double> times(7);
    for (double& time : times) time = 1e3 * seconds_each(1, call);
    return median(times);
  };
  const double on_openblas = milliseconds(loop);
  const double on_ours = milliseconds(batch);
  if (batched != looped) fail("the products differ");
  std::printf("%6d %6d %12.2f %12.2f %8.2f\n", n, count, on_openblas, on_ours,
              on_openblas / on_ours);
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<int> sizes(argc - 1);
  std::transform(argv + 1, argv + argc, sizes.begin(), [](char* word) { return std::atoi(word); });
  if (sizes.empty()) sizes = {16, 100'000, 64, 20'000, 256, 2000, 1024, 100};
  if (sizes.size() % 2 != 0 || std::ranges::min(sizes) <= 0)
    fail("Usage: routing_batch [ORDER COUNT]...");

  const Blas ours = load_ferryblas();
  FUNCTION(ours, ferryblas_open_device)("d");
  print_host();
  std::printf("device: %s\n", FUNCTION(ours, ferryblas_device_name)());
  std::printf(" order  count  OpenBLAS ms ferryblas ms     gain\n");
  for (std::size_t i = 0; i < sizes.size(); i += 2) compare(ours, sizes[i], sizes[i + 1]);
}
