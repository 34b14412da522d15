add_unit_test(device SOURCES choice_test.cpp LIBRARIES ferryblas_device)
