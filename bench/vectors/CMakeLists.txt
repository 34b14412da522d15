# Linked statically, so that the calls and the timing of the link share one device.
add_executable(bench_vectors vectors.cpp)
target_link_libraries(bench_vectors PRIVATE ferryblas_netlib ferryblas_control ferryblas_route ferryblas_stream)
