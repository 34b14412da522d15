add_layer(lapack ferryblas_resident)
