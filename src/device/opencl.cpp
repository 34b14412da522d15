#include "device/opencl.h"

#include <utility>

namespace ferryblas::device {
namespace {

// Those that the calls we make can return.
#define NAMED(status) \
  { status, #status }
constexpr std::pair<cl_int, std::string_view> status_names[] = {
    NAMED(CL_DEVICE_NOT_FOUND),
    NAMED(CL_DEVICE_NOT_AVAILABLE),
    NAMED(CL_COMPILER_NOT_AVAILABLE),
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAMED(CL_OUT_OF_RESOURCES),
    NAMED(CL_OUT_OF_HOST_MEMORY),
    NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
    NAMED(CL_MEM_COPY_OVERLAP),
    NAMED(CL_BUILD_PROGRAM_FAILURE),
    NAMED(CL_MAP_FAILURE),
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    NAMED(CL_INVALID_VALUE),
    NAMED(CL_INVALID_DEVICE_TYPE),
    NAMED(CL_INVALID_PLATFORM),
    NAMED(CL_INVALID_DEVICE),
    NAMED(CL_INVALID_CONTEXT),
    NAMED(CL_INVALID_QUEUE_PROPERTIES),
    NAMED(CL_INVALID_COMMAND_QUEUE),
    NAMED(CL_INVALID_HOST_PTR),
    NAMED(CL_INVALID_MEM_OBJECT),
    NAMED(CL_INVALID_BINARY),
    NAMED(CL_INVALID_BUILD_OPTIONS),
    NAMED(CL_INVALID_PROGRAM),
    NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
    NAMED(CL_INVALID_KERNEL_NAME),
    NAMED(CL_INVALID_KERNEL_DEFINITION),
    NAMED(CL_INVALID_KERNEL),
    NAMED(CL_INVALID_ARG_INDEX),
    NAMED(CL_INVALID_ARG_VALUE),
    NAMED(CL_INVALID_ARG_SIZE),
    NAMED(CL_INVALID_KERNEL_ARGS),
    NAMED(CL_INVALID_WORK_DIMENSION),
    NAMED(CL_INVALID_WORK_GROUP_SIZE),
    NAMED(CL_INVALID_WORK_ITEM_SIZE),
    NAMED(CL_INVALID_GLOBAL_OFFSET),
    NAMED(CL_INVALID_EVENT_WAIT_LIST),
    NAMED(CL_INVALID_EVENT),
    NAMED(CL_INVALID_OPERATION),
    NAMED(CL_INVALID_BUFFER_SIZE),
    NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
    NAMED(CL_INVALID_PROPERTY)};
#undef NAMED

std::string name_of(cl_int status) {
  for (const auto& [known, name] : status_names) {
    if (known == status) return std::string(name);
  }
  return "status " + std::to_string(status);
}

}  // namespace

void fail(cl_int status, std::string_view call, std::string_view log, Where where) {
  std::string_view file = where.file_name();
  if (const auto root = file.rfind("src/"); root != std::string_view::npos)
    file.remove_prefix(root);
  std::string message = std::string(call) + " failed with " + name_of(status) + " at " +
                        std::string(file) + ":" + std::to_string(where.line());
  if (!log.empty()) message.append("\n").append(log);
  throw Error(message, status);
}

const int out_of_memory = CL_MEM_OBJECT_ALLOCATION_FAILURE;

bool is_shortage(int status) {
  return status == out_of_memory || status == CL_OUT_OF_RESOURCES ||
         status == CL_OUT_OF_HOST_MEMORY;
}

bool is_out_of_memory(const Error& error) {
  return error.status() == out_of_memory || dynamic_cast<const OutOfMemory*>(&error) != nullptr;
}

bool is_build_failure(const Error& error) { return error.status() == CL_BUILD_PROGRAM_FAILURE; }

void Release::operator()(cl_command_queue object) const { clReleaseCommandQueue(object); }
void Release::operator()(cl_context object) const { clReleaseContext(object); }
void Release::operator()(cl_event object) const { clReleaseEvent(object); }
void Release::operator()(cl_kernel object) const { clReleaseKernel(object); }
void Release::operator()(cl_mem object) const { clReleaseMemObject(object); }
void Release::operator()(cl_program object) const { clReleaseProgram(object); }

}  // namespace ferryblas::device
