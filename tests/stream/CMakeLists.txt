file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_unit_test(stream SOURCES ${sources} LIBRARIES ferryblas_stream)
add_command_test(stream_oclgrind
                 COMMAND ${PROJECT_SOURCE_DIR}/tests/conformance/oclgrind.sh
                         ${PROJECT_SOURCE_DIR}/src/kernels/pack.cl -- $<TARGET_FILE:test_stream> [simulator]
                 ENVIRONMENT FERRYBLAS_DEVICE=)
