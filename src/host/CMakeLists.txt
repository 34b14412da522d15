add_layer(host ferryblas_core ${CMAKE_DL_LIBS})
target_compile_definitions(ferryblas_host
                           PRIVATE FERRYBLAS_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
