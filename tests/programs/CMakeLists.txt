include(../support/pytest.cmake)
add_pytest(programs FILE test_programs.py)

add_pytest(programs_julia FILE test_julia.py LABELS long)

add_pytest(programs_mpi FILE test_mpi.py SELECT "not pblas or type_d")
add_pytest(programs_mpi_all_types FILE test_mpi.py SELECT "pblas and not type_d" LABELS long)

# These add least for their time. The whole runs have them.
set(left_out "(device and (numpy1 or libblas) and linalg)")
add_pytest(programs_upstream_debian FILE test_upstream.py
           SELECT "(debian and quick and not ${left_out}) or docs")
add_pytest(programs_upstream_wheels FILE test_upstream.py SELECT "wheel and quick and not ${left_out}")
add_pytest(programs_upstream_whole FILE test_upstream.py SELECT whole LABELS long TIMEOUT 7200)
add_pytest(programs_source_builds FILE test_upstream.py SELECT source_build LABELS long TIMEOUT 7200)

# The benchmark's applications, each checked against its own run without us.
add_command_test(programs_applications_long
                 COMMAND ${PROJECT_SOURCE_DIR}/scripts/applications --small --repeats 1
                         --launcher $<TARGET_FILE:ferryblas_launcher>
                 ENVIRONMENT FERRYBLAS_MODE=device FERRYBLAS_ON_ERROR=throw LABELS long TIMEOUT 7200)
