include(../support/pytest.cmake)
add_unit_test(decisions SOURCES decisions_test.cpp policy_test.cpp LIBRARIES ferryblas_route)
add_pytest(route_routes FILE test_routes.py)
add_pytest(route_head_start FILE test_head_start.py)
add_pytest(route_seats FILE test_seats.py)
add_pytest(route_free_results FILE test_free_results.py SELECT "not ten_runs")
add_pytest(route_same_digits FILE test_free_results.py SELECT ten_runs LABELS long)
add_pytest(route_reports FILE test_reports.py)

# Its test compiles it as a user would. This tells clang-tidy how.
add_library(route_handlers OBJECT EXCLUDE_FROM_ALL handlers.cpp)
target_include_directories(route_handlers PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(route_handlers PRIVATE -fopenmp)
