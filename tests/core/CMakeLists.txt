add_unit_test(settings SOURCES settings_test.cpp LIBRARIES ferryblas_core)
