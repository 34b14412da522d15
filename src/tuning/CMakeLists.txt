add_layer(tuning ferryblas_device)
