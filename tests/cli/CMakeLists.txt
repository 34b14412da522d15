include(../support/pytest.cmake)
add_pytest(cli_run FILE test_run.py)
add_pytest(cli_devices FILE test_devices.py)

add_library(bad_compiler MODULE bad_compiler.c)
target_include_directories(bad_compiler PRIVATE ${OpenCL_INCLUDE_DIR})
set_target_properties(bad_compiler PROPERTIES C_VISIBILITY_PRESET default)
add_pytest(cli_tune FILE test_tune.py)
