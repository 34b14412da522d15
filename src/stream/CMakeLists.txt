add_layer(stream ferryblas_device)
