include(../support/pytest.cmake)
add_pytest(cli_run FILE test_run.py)
add_pytest(cli_devices FILE test_devices.py)
