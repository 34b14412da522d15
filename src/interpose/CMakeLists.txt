add_layer(interpose ferryblas_host)
