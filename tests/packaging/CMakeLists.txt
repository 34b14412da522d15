include(../support/pytest.cmake)
add_pytest(packaging_install FILE test_install.py)
add_pytest(packaging_deb FILE test_deb.py SELECT "not overlay")
add_pytest(packaging_deb_as_root FILE test_deb.py SELECT overlay LABELS long)
# Compiled as this build was, so that a compiler cache has the objects.
add_pytest(packaging_wheel FILE test_wheel.py SELECT built_wheel
           ENVIRONMENT CXX=${CMAKE_CXX_COMPILER} CMAKE_ARGS=-DFERRYBLAS_WERROR=${FERRYBLAS_WERROR})
add_pytest(packaging_git_url FILE test_wheel.py SELECT straight_from_git LABELS long)
