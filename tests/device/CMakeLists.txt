# Three launches must be able to run at once.
add_unit_test(device SOURCES choice_test.cpp launch_test.cpp LIBRARIES ferryblas_device
              ENVIRONMENT POCL_MAX_PTHREAD_COUNT=4)

include(../support/pytest.cmake)
add_library(poser MODULE poser.c)
target_include_directories(poser PRIVATE ${OpenCL_INCLUDE_DIR})
set_target_properties(poser PROPERTIES C_VISIBILITY_PRESET default)
add_executable(device_client client.c)
target_link_libraries(device_client PRIVATE ferryblas Threads::Threads)
add_library(fake_driver MODULE fake_driver.c)
target_include_directories(fake_driver PRIVATE ${OpenCL_INCLUDE_DIR})
add_library(fake_machine MODULE fake_machine.c)
set_target_properties(fake_driver fake_machine PROPERTIES C_VISIBILITY_PRESET default)
add_pytest(device_loading FILE test_loading.py)
add_pytest(device_cards FILE test_cards.py)
add_pytest(device_check FILE test_check.py)
add_pytest(device_rusticl FILE test_drivers.py SELECT test_short)
add_pytest(device_drivers_long FILE test_drivers.py SELECT test_long LABELS long TIMEOUT 14400)
