include(../support/pytest.cmake)
add_pytest(netlib_interface FILE test_interface.py)
add_pytest(netlib_xerbla FILE test_xerbla.py)
add_pytest(netlib_own_rules FILE test_own_rules.py)
add_pytest(netlib_batch FILE test_batch.py SELECT "not simulator")
add_command_test(netlib_batch_oclgrind
  COMMAND ${PROJECT_SOURCE_DIR}/tests/conformance/oclgrind.sh
          ${PROJECT_SOURCE_DIR}/src/kernels/pack_layers.cl --
          /usr/bin/python3 -m pytest -qsp no:cacheprovider -k simulator
          ${CMAKE_CURRENT_SOURCE_DIR}/test_batch.py
  ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support BUILD_FOLDER=${PROJECT_BINARY_DIR}
              FERRYBLAS_DEVICE=)
