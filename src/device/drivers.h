// Which OpenCL drivers this machine has, and which of them may have a GPU. Nothing here loads one.
//
// The system's ICD loader would load them all, and a CPU's driver brings a compiler, threads and
// signal handlers into the process. So we read the loader's files and variables ourselves.
#pragma once

#include <string>
#include <vector>

#include "core/scalar.h"

namespace ferryblas::device {

inline constexpr const char* nvidia_driver = "libnvidia-opencl.so.1";

struct Driver {
  std::string library;         // as dlopen takes it
  bool is_registered = false;  // by an .icd file or OCL_ICD_VENDORS, which every loader reads

  bool is_nvidias() const;

  // Whether it is for a vendor's GPUs alone, and so starts no thread for each of the host's cores.
  bool is_gpu_only() const;
};

// Drivers that are loaded together.
struct Stage {
  std::vector<Driver> drivers;
  bool is_for_gpus = false;
};

// All drivers, in the order of loading: those of the machine's cards, those that may have a lesser
// GPU, and the rest. Empty stages are left out. Under a tracer there is just one.
std::vector<Stage> driver_stages();

// Whether the machine shows a GPU for which there may be a driver. True under a tracer, which may
// offer any device. It takes no lock, and reads /dev, sysfs and the vendors folder at each call.
bool may_have_gpu();

// By their device nodes, so with those that CUDA_VISIBLE_DEVICES hides.
Index count_nvidia_cards();

}  // namespace ferryblas::device
