add_layer(core)
