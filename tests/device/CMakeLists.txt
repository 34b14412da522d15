# Three launches must be able to run at once.
add_unit_test(device SOURCES choice_test.cpp launch_test.cpp LIBRARIES ferryblas_device
              ENVIRONMENT POCL_MAX_PTHREAD_COUNT=4)
