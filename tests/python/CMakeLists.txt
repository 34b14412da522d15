include(../support/pytest.cmake)
add_pytest(python_package FILE test_package.py)
add_pytest(python_notebook FILE test_notebook.py)
