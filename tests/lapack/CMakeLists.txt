include(../support/pytest.cmake)

set(on_device FERRYBLAS_MODE=device FERRYBLAS_HOST_BLAS=none OPENBLAS_NUM_THREADS=1)
set(python_environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support
                       BUILD_FOLDER=${PROJECT_BINARY_DIR})
set(fuzz /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py)
set(testers /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/testers.py --jobs 1
            --library $<TARGET_FILE:ferryblas>)

add_pytest(lapack_rules FILE test_rules.py ENVIRONMENT ${on_device})
add_pytest(lapack_eigen FILE test_eigen.py SELECT "not long" ENVIRONMENT ${on_device})
add_pytest(lapack_eigen_long FILE test_eigen.py SELECT long ENVIRONMENT ${on_device} LABELS long)
add_pytest(lapack_routes FILE test_routes.py)
add_pytest(lapack_programs FILE test_programs.py)

foreach(suite GE PO TR SEP SG)
  add_command_test(lapack_testers_${suite} COMMAND ${testers} --suites ${suite})
endforeach()
add_command_test(lapack_testers_long COMMAND ${testers} --sizes 0 1 2 3 5 10 50 132
                 LABELS long TIMEOUT 7200)

add_command_test(lapack_fuzz_device COMMAND ${fuzz} --seconds 8
                 ENVIRONMENT ${python_environment} ${on_device})
add_command_test(lapack_fuzz_host COMMAND ${fuzz} --seconds 2 --max-size 150
                 ENVIRONMENT ${python_environment} FERRYBLAS_MODE=host OPENBLAS_NUM_THREADS=1)
add_command_test(lapack_fuzz_long COMMAND ${fuzz} --seed 1000000 --seconds 600 --max-size 700
                 ENVIRONMENT ${python_environment} ${on_device} LABELS long)

# Oclgrind's time grows with the size of the work-groups.
set(kernels kernels/elements lapack/cholesky/cholesky lapack/lu/lu lapack/lu/lu_strip)
list(TRANSFORM kernels REPLACE .+ ${PROJECT_SOURCE_DIR}/src/\\0.cl)
set(simulate ${PROJECT_SOURCE_DIR}/tests/conformance/oclgrind.sh ${kernels} -- ${fuzz})
set(in_simulator ${python_environment} ${on_device} FERRYBLAS_DEVICE=)
add_command_test(lapack_oclgrind COMMAND ${simulate} --only gesv potrf trtri trcon --types s --sizes 19
                 ENVIRONMENT ${in_simulator} OCLGRIND_MAX_WGSIZE=128)
add_command_test(lapack_oclgrind_eigen
                 COMMAND ${PROJECT_SOURCE_DIR}/tests/conformance/oclgrind.sh
                         ${PROJECT_SOURCE_DIR}/src/lapack/eigen/hetrd.cl
                         ${PROJECT_SOURCE_DIR}/src/lapack/eigen/stedc.cl
                         -- ${fuzz} --only syevd --types c --sizes 5
                 ENVIRONMENT ${in_simulator} OCLGRIND_MAX_WGSIZE=128)
add_command_test(lapack_oclgrind_long COMMAND ${simulate} --types d c --sizes 2 35
                 ENVIRONMENT ${in_simulator} LABELS long TIMEOUT 7200)

# QR, least squares and the SVD. Posing as a GPU brings in its wide blocks.
add_pytest(lapack_orthogonal FILE test_orthogonal.py ENVIRONMENT ${on_device})
add_pytest(lapack_orthogonal_as_gpu FILE test_orthogonal.py LABELS long
           ENVIRONMENT ${on_device} FERRYBLAS_DEVICE= POSE=radeon
                       LD_PRELOAD=$<TARGET_FILE:poser>:libOpenCL.so.1)
add_pytest(lapack_orthogonal_programs FILE test_orthogonal_programs.py SELECT "not scikit")
add_pytest(lapack_scikit_learn FILE test_orthogonal_programs.py SELECT scikit LABELS long
           TIMEOUT 7200)
add_command_test(lapack_testers_QR_LS COMMAND ${testers} --suites QR LS)
add_command_test(lapack_testers_SVD COMMAND ${testers} --suites SVD --types s z)

set(kernels qr/householder qr/cholesky_qr svd/bidiagonalize svd/singular_values)
list(TRANSFORM kernels REPLACE .+ ${PROJECT_SOURCE_DIR}/src/lapack/\\0.cl)
add_command_test(lapack_oclgrind_svd
                 COMMAND ${PROJECT_SOURCE_DIR}/tests/conformance/oclgrind.sh ${kernels} --
                         ${fuzz} --only geqrf gelsd --types s --sizes 34 35
                 ENVIRONMENT ${in_simulator} OCLGRIND_MAX_WGSIZE=16 LABELS long)

add_executable(test_lapack_guest guest.cpp)
target_include_directories(test_lapack_guest PRIVATE ../guest)
target_link_libraries(test_lapack_guest PRIVATE guest_support opencl_shim ferryblas Threads::Threads)
add_command_test(lapack_guest COMMAND test_lapack_guest ENVIRONMENT OPENBLAS_NUM_THREADS=1)
