include(../support/pytest.cmake)
add_pytest(python_package FILE test_package.py)
