add_layer(numpy ferryblas_route)
