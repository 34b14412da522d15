#include "device/program_cache.h"

#include "device/driver_scope.h"
#include "device/opencl.h"
#include "process/files.h"

namespace ferryblas::device {
namespace {

constexpr std::size_t largest_entry = std::size_t{256} << 20;

constinit thread_local bool is_cached_only = false;

std::filesystem::path programs_folder() { return cache_folder() / "programs"; }

std::string digest(std::string_view bytes) {
  return std::to_string(std::hash<std::string_view>{}(bytes));
}

// An entry is this line and then the binary. Drivers crash on binaries that are not quite theirs,
// so the line vouches for both what was built and every byte of the result.
std::string header(const std::string& key, std::string_view binary) {
  return "ferryblas program 1 " + key + " " + digest(binary) + "\n";
}

Handle<cl_program> load(cl_context context, cl_device_id id, const std::string& key,
                        std::string_view entry, const std::string& options) {
  const std::string_view binary = entry.substr(entry.find('\n') + 1);
  if (!entry.starts_with(header(key, binary))) return nullptr;
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  cl_int status = CL_SUCCESS;
  Handle<cl_program> program(
      clCreateProgramWithBinary(context, 1, &id, &size, &bytes, nullptr, &status));
  if (status != CL_SUCCESS) return nullptr;
  status = clBuildProgram(program.get(), 1, &id, options.c_str(), nullptr, nullptr);
  return status == CL_SUCCESS ? std::move(program) : nullptr;
}

Handle<cl_program> build(cl_context context, cl_device_id id, const std::string& source,
                         const std::string& options) {
  const char* text = source.c_str();
  Handle<cl_program> program(
      clCreateProgramWithSource(context, 1, &text, nullptr, Status("clCreateProgramWithSource")));
  const cl_int status = clBuildProgram(program.get(), 1, &id, options.c_str(), nullptr, nullptr);
  if (status != CL_SUCCESS) {
    fail(status, "clBuildProgram",
         text_info("clGetProgramBuildInfo", clGetProgramBuildInfo, program.get(), id,
                   CL_PROGRAM_BUILD_LOG));
  }
  return program;
}

// Empty if the driver has none to give.
std::string binary_of(cl_program program) {
  std::size_t size = 0;
  cl_int status = clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  if (status != CL_SUCCESS) return {};
  std::string binary(size, '\0');
  char* bytes = binary.data();
  status = clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr);
  return status == CL_SUCCESS ? binary : std::string();
}

}  // namespace

Handle<cl_program> build_or_load(cl_context context, const Description& device,
                                 const std::string& source, const std::string& options) {
  const bool may_compile = !is_cached_only;  // the driver runs on another thread
  return in_driver_scope([&] {
    const std::string key = digest(device.platform + '\n' + device.name + '\n' + device.driver +
                                   '\n' + options + source);
    const auto path = programs_folder() / key;
    if (const auto entry = read_private_file(path, largest_entry)) {
      if (auto program = load(context, device.id, key, *entry, options)) return program;
    }
    if (!may_compile) throw NotCached();
    auto program = build(context, device.id, source, options);
    const std::string binary = binary_of(program.get());
    if (!binary.empty()) write_private_file(path, header(key, binary) + binary);
    return program;
  });
}

bool is_program_cache_empty() {
  std::error_code unreadable;
  const std::filesystem::path folder = programs_folder();
  return !folder.is_absolute() || std::filesystem::is_empty(folder, unreadable) || unreadable;
}

CachedOnly::CachedOnly(bool is_so) { is_cached_only = is_so; }
CachedOnly::~CachedOnly() { is_cached_only = false; }

}  // namespace ferryblas::device
