# This layer only records steps, which is never hot, in four types, which is slow to optimise.
add_compile_options(-O1)
add_layer(lapack ferryblas_resident)
file(GLOB families CONFIGURE_DEPENDS */*.cpp)
target_sources(ferryblas_lapack PRIVATE ${families})
