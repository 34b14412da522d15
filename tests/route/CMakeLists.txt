include(../support/pytest.cmake)
add_unit_test(decisions SOURCES decisions_test.cpp LIBRARIES ferryblas_route)
add_pytest(route_routes FILE test_routes.py)
add_pytest(route_reports FILE test_reports.py)
