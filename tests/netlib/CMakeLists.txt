include(../support/pytest.cmake)
add_pytest(netlib_interface FILE test_interface.py)
add_pytest(netlib_xerbla FILE test_xerbla.py)
