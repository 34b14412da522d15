# The library's run-time package is enough, and far smaller than the one for development.
find_library(SCALAPACK_LIBRARY
             NAMES scalapack-openmpi libscalapack-openmpi.so.2.2 libscalapack-openmpi.so.2.1)
if(SCALAPACK_LIBRARY)
  add_executable(bench_pdgemm pdgemm.cpp)
  target_include_directories(bench_pdgemm PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(bench_pdgemm PRIVATE ${SCALAPACK_LIBRARY})
endif()
