add_layer(host ferryblas_process)
target_compile_definitions(ferryblas_host
                           PRIVATE FERRYBLAS_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
