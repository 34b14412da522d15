add_layer(runtime ferryblas_tuning)
