add_layer(core Threads::Threads)
