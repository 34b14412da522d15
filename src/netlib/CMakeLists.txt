add_library(ferryblas_netlib OBJECT exports.cpp xerbla.cpp)
file(GLOB lapack_sources CONFIGURE_DEPENDS lapack/*.cpp)
add_library(ferryblas_netlib_lapack OBJECT ${lapack_sources})

foreach(target ferryblas_netlib ferryblas_netlib_lapack)
  target_link_libraries(${target} PRIVATE ferryblas_route)
  # -O3 would clone each routine for each of its names.
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O2> -ffunction-sections)
endforeach()
