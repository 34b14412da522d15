include(../support/pytest.cmake)
add_pytest(host_search FILE test_search.py)
add_pytest(host_binding FILE test_binding.py)
add_pytest(host_loader FILE test_loader.py)

# Over a host BLAS that lacks nearly everything, our own arithmetic takes the whole table.
add_library(meagre_blas MODULE meagre_blas.c)
target_link_libraries(meagre_blas PRIVATE ${REFERENCE_BLAS_FOLDER}/libblas.a m)
add_command_test(host_arithmetic COMMAND test_conformance [table],[rules]~[device]
                 ENVIRONMENT FERRYBLAS_MODE=host FERRYBLAS_HOST_BLAS=$<TARGET_FILE:meagre_blas>)
