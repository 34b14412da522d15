include(../support/pytest.cmake)

add_unit_test(settings SOURCES cores_test.cpp settings_test.cpp LIBRARIES ferryblas_process)
add_pytest(layers FILE test_layers.py)
