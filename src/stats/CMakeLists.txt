add_layer(stats ferryblas_process)
