add_layer(fallback ferryblas_host)
