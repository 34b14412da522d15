// The functions of CPython's stable ABI that we call, from the interpreter that the process has.
#pragma once

#include <dlfcn.h>

#include <memory>
#include <utility>

#include "core/scalar.h"

namespace ferryblas::numpy {

struct PyObject;

class Python {
  bool is_whole_ = true;

  template <class Function>
  Function* find(const char* name) {
    void* found = is_whole_ ? dlsym(RTLD_DEFAULT, name) : nullptr;
    if (found == nullptr && std::exchange(is_whole_, false)) dlerror();
    return reinterpret_cast<Function*>(found);
  }

 public:
  // If not, none of the functions may be called.
  bool is_running() const { return is_whole_ && Py_IsInitialized() != 0; }

#define FUNCTION(name, ...) std::add_pointer_t<__VA_ARGS__> name = find<__VA_ARGS__>(#name)
  FUNCTION(Py_IsInitialized, int());
  FUNCTION(Py_AddPendingCall, int(int (*)(void*), void*));
  FUNCTION(Py_DecRef, void(PyObject*));
  FUNCTION(PyCapsule_GetPointer, void*(PyObject*, const char*));
  FUNCTION(PyDict_GetItemString, PyObject*(PyObject*, const char*));
  FUNCTION(PyErr_Clear, void());
  FUNCTION(PyGILState_Ensure, int());
  FUNCTION(PyGILState_Release, void(int));
  FUNCTION(PyImport_GetModuleDict, PyObject*());
  FUNCTION(PyModule_GetDict, PyObject*(PyObject*));
  FUNCTION(PyObject_GetAttrString, PyObject*(PyObject*, const char*));
  FUNCTION(PyObject_Type, PyObject*(PyObject*));
  FUNCTION(PyUnicode_AsUTF8AndSize, const char*(PyObject*, Index*));
#undef FUNCTION

  // Holds a new reference, or null.
  auto own(PyObject* object) const {
    return std::unique_ptr<PyObject, void (*)(PyObject*)>(object, Py_DecRef);
  }

  // Borrowed from a module that has been imported, or null. It runs no code of Python's, and so is
  // safe in the middle of an import.
  PyObject* global(const char* module, const char* name) const {
    PyObject* found = PyDict_GetItemString(PyImport_GetModuleDict(), module);
    PyObject* globals = found != nullptr ? PyModule_GetDict(found) : nullptr;
    return globals != nullptr ? PyDict_GetItemString(globals, name) : nullptr;
  }
};

}  // namespace ferryblas::numpy
