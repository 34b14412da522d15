// NVIDIA's containers bring the OpenCL driver, but not the file that tells an ICD loader of it.
#pragma once

namespace ferryblas::cli {

inline constexpr const char* nvidia_driver = "libnvidia-opencl.so.1";

// If the driver is installed but not registered, adds it to the platforms that this process and
// its children will see, and returns true. Loads no driver.
bool expose_nvidia_driver();

}  // namespace ferryblas::cli
