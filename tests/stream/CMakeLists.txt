file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_unit_test(stream SOURCES ${sources} LIBRARIES ferryblas_stream)
