# The suites of the BLAS and of LAPACK, with double precision from integers.
include(../support/pytest.cmake)
add_pytest(integers_suites FILE test_suites.py SELECT "not long")
add_pytest(integers_suites_long FILE test_suites.py SELECT long LABELS long TIMEOUT 14400)
add_pytest(integers_cards FILE test_cards.py)
