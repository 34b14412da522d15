// The library under test and the two that judge it. Each is loaded into a scope of its own, so
// that none binds to another's symbols.
#pragma once

#include <string>

namespace conformance {

class Library {
 public:
  // Loads the file that `variable` names, or else `usual_path`.
  Library(const char* variable, const std::string& usual_path);

  const std::string& path() const { return path_; }

  // Throws if there is none.
  void* symbol(const std::string& name) const;

  template <class Function>
  Function* function(const std::string& name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

 private:
  std::string path_;
  void* handle_;
};

const Library& subject();
const Library& reference();
const Library& openblas();

// What ferryblas.h tells of the subject.
#define SUBJECT(name) conformance::subject().function<decltype(name)>(#name)
std::string setting(const char* name);
std::string route_description();

}  // namespace conformance
