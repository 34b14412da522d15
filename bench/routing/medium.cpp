// Medium products from every core at once, each thread on one BLAS thread: OpenBLAS against auto.
//   routing_medium [SECONDS]
#include <array>
#include <cmath>

#include "callers.h"

int main(int argc, char** argv) {
  using namespace routing;
  const double seconds = argc > 1 ? std::atof(argv[1]) : 1;
  if (argc > 2 || !(seconds > 0)) fail("Usage: routing_medium [SECONDS]");
  openblas_set_num_threads(1);
  const Blas ours = load_ferryblas();
  if (FUNCTION(ours, ferryblas_open_device)("d") != 0) return EXIT_FAILURE;
  print_host();
  std::printf("device: %s\n", FUNCTION(ours, ferryblas_device_name)());
  std::printf("%-22s %12s %12s %8s\n", "microseconds", "OpenBLAS", "ferryblas", "gain");
  const std::array<Case, 5> cases{{{"dgemm", 256, 256, 256},
                                   {"dgemm", 256, 1000, 256},
                                   {"dgemm", 256, 256, 784},
                                   {"dgemm", 600, 64, 600},
                                   {"dgemm", 512, 512, 512}}};
  double mean = 1;
  for (const Case& which : cases) {
    std::vector<double> alone, routed;
    for (int turn = 0; turn < 3; ++turn) {
      alone.push_back(time_calls({}, which, all_cores(), seconds / 3));
      routed.push_back(time_calls(ours, which, all_cores(), seconds / 3));
    }
    const double gain = median(alone) / median(routed);
    std::printf("%-22s %12.1f %12.1f %8.2f\n", which.name().c_str(), median(alone), median(routed),
                gain);
    mean *= std::pow(gain, 1.0 / cases.size());
  }
  std::printf("%-48s %8.2f\n", "geometric mean", mean);
}
