add_layer(resident ferryblas_runtime)
