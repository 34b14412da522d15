add_layer(stream ferryblas_resident)
