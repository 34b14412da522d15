include(../support/pytest.cmake)

set(on_device FERRYBLAS_MODE=device FERRYBLAS_HOST_BLAS=none OPENBLAS_NUM_THREADS=1)
set(python_environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support
                       BUILD_FOLDER=${PROJECT_BINARY_DIR})
set(fuzz /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py)
set(testers /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/testers.py --jobs 1
            --library $<TARGET_FILE:ferryblas>)

# Each family's own tests, and Netlib's testers. A test with `long` in its name stays out of CI.
file(GLOB family_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} family_*.py)
foreach(file IN LISTS family_files)
  string(REGEX REPLACE "family_(.+)[.]py" \\1 family ${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(STRINGS ${file} tests REGEX "^def test_")
  if(tests)
    add_pytest(lapack_${family} FILE ${file} SELECT "not long" ENVIRONMENT ${on_device})
  endif()
  if(tests MATCHES long)
    add_pytest(lapack_${family}_long FILE ${file} SELECT long ENVIRONMENT ${on_device} LABELS long)
  endif()
  file(STRINGS ${file} suites REGEX "Suite[(]")
  if(suites)
    add_command_test(lapack_${family}_testers COMMAND ${testers} --families ${family})
  endif()
endforeach()

add_pytest(lapack_families FILE test_families.py SELECT "not oclgrind" ENVIRONMENT ${on_device})
add_pytest(lapack_oclgrind FILE test_families.py SELECT "oclgrind and not long"
           ENVIRONMENT ${on_device})
add_pytest(lapack_oclgrind_families_long FILE test_families.py SELECT "oclgrind and long"
           ENVIRONMENT ${on_device} LABELS long TIMEOUT 7200)
add_pytest(lapack_routes FILE test_routes.py)
add_pytest(lapack_programs FILE test_programs.py)

add_command_test(lapack_testers_long COMMAND ${testers} --sizes 0 1 2 3 5 10 50 132
                 LABELS long TIMEOUT 7200)

add_command_test(lapack_fuzz_device COMMAND ${fuzz} --seconds 8
                 ENVIRONMENT ${python_environment} ${on_device})
add_command_test(lapack_fuzz_host COMMAND ${fuzz} --seconds 2 --max-size 150
                 ENVIRONMENT ${python_environment} FERRYBLAS_MODE=host OPENBLAS_NUM_THREADS=1)
add_command_test(lapack_fuzz_long COMMAND ${fuzz} --seed 1000000 --seconds 600 --max-size 700
                 ENVIRONMENT ${python_environment} ${on_device} LABELS long)

# Every routine, in the widest work-groups.
add_command_test(lapack_oclgrind_long
                 COMMAND ${PROJECT_SOURCE_DIR}/tests/conformance/oclgrind.sh
                         ${PROJECT_SOURCE_DIR}/src/lapack/finite.cl -- ${fuzz} --types d c --sizes 2 35
                 ENVIRONMENT ${python_environment} ${on_device} FERRYBLAS_DEVICE=
                 LABELS long TIMEOUT 7200)

# QR, least squares and the SVD. Posing as a GPU brings in its wide blocks.
foreach(family qr svd)
  add_pytest(lapack_${family}_as_gpu FILE family_${family}.py SELECT "not long" LABELS long
             ENVIRONMENT ${on_device} FERRYBLAS_DEVICE= POSE=radeon
                         LD_PRELOAD=$<TARGET_FILE:poser>:libOpenCL.so.1)
endforeach()
add_pytest(lapack_orthogonal_programs FILE test_orthogonal_programs.py SELECT "not scikit")
add_pytest(lapack_scikit_learn FILE test_orthogonal_programs.py SELECT scikit LABELS long
           TIMEOUT 7200)

add_unit_test(lapack_driver SOURCES driver_test.cpp LIBRARIES ferryblas_lapack)

# The library once more, with a family that needs all that exports and drivers offer.
add_blas(lapack_newcomer ../../src/api/libferryblas.map)
target_sources(lapack_newcomer PRIVATE newcomer.cpp $<TARGET_OBJECTS:ferryblas_netlib_lapack>)
add_pytest(lapack_exports FILE test_exports.py)

add_executable(test_lapack_guest guest.cpp)
target_include_directories(test_lapack_guest PRIVATE ../guest)
target_link_libraries(test_lapack_guest PRIVATE guest_support opencl_shim ferryblas Threads::Threads)
add_command_test(lapack_guest COMMAND test_lapack_guest ENVIRONMENT OPENBLAS_NUM_THREADS=1)
