# Defines ferryblas::ferryblas: the library, and the folder that holds its cblas.h.
if(NOT TARGET ferryblas::ferryblas)
  # Links are resolved first, because /lib is one to /usr/lib.
  get_filename_component(_ferryblas_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_ferryblas_prefix "${_ferryblas_prefix}/../../.." ABSOLUTE)
  add_library(ferryblas::ferryblas SHARED IMPORTED)
  set_target_properties(ferryblas::ferryblas PROPERTIES
    IMPORTED_LOCATION "${_ferryblas_prefix}/lib/libferryblas.so"
    IMPORTED_SONAME libferryblas.so
    INTERFACE_INCLUDE_DIRECTORIES "${_ferryblas_prefix}/include/ferryblas")
  unset(_ferryblas_prefix)
endif()
