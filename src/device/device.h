// An open device: its context and the programs built for it. Safe from any thread.
#pragma once

#include <initializer_list>

#include "device/catalog.h"
#include "device/program.h"

namespace ferryblas::device {

class Device {
 public:
  explicit Device(const Description& description);

  const Description& description() const { return description_; }
  cl_context context() const { return context_.get(); }

  // The program made of scalar.cl and these files of src/kernels, for elements of `type`, with
  // `defines` ("-DNAME=value ..."). It is built on first need, and lives as long as the device.
  Program& program(std::initializer_list<std::string_view> files, Type type,
                   const std::string& defines = {});

 private:
  struct Entry {
    std::mutex building;
    std::unique_ptr<Program> program;
  };

  const Description& description_;
  Handle<cl_context> context_;
  std::mutex mutex_;
  std::map<std::string, Entry> programs_;
};

}  // namespace ferryblas::device
