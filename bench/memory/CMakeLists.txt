# The device layer is for the process that holds the GPU's memory.
add_executable(bench_memory memory.cpp)
target_link_libraries(bench_memory PRIVATE ferryblas ferryblas_device)
