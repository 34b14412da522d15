add_layer(process ferryblas_core Threads::Threads ${CMAKE_DL_LIBS})

# A shared library that links this has a C++ runtime of its own.
add_library(ferryblas_cxx_runtime OBJECT link/cxx_runtime.cpp)
target_link_libraries(ferryblas_cxx_runtime PUBLIC ferryblas_process)
target_link_options(ferryblas_cxx_runtime INTERFACE -static-libstdc++ -static-libgcc)
