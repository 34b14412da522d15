set(REFERENCE_BLAS_FOLDER /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas
    CACHE PATH "Holds Netlib's reference libblas.so.3 and its testers")
set(reference_blas ${REFERENCE_BLAS_FOLDER}/libblas.so.3)

file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.cpp)
add_library(conformance_harness STATIC ${harness_sources})
target_include_directories(conformance_harness PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(conformance_harness PRIVATE REFERENCE_BLAS="${reference_blas}")
target_link_libraries(conformance_harness PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
# Rows of the table and shapes leave out the members whose defaults suit them.
target_compile_options(conformance_harness PUBLIC -Wno-missing-field-initializers)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp)
add_test_program(conformance SOURCES ${test_sources} LIBRARIES conformance_harness)
set_target_properties(test_conformance PROPERTIES ENABLE_EXPORTS ON)  # its xerbla

add_executable(fuzz_blas fuzz.cpp)
target_include_directories(fuzz_blas PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fuzz_blas PRIVATE conformance_harness)

# The programs load the library when they run.
add_dependencies(test_conformance ferryblas)
add_dependencies(fuzz_blas ferryblas)

set(on_device FERRYBLAS_MODE=device FERRYBLAS_HOST_BLAS=none)
foreach(part level1 level2 level3 rules)
  add_command_test(conformance_device_${part} COMMAND test_conformance [${part}]
                   ENVIRONMENT ${on_device})
endforeach()
add_command_test(conformance_device_others COMMAND test_conformance [arguments],[scalars],[launch]
                 ENVIRONMENT ${on_device})
add_command_test(conformance_device_large COMMAND test_conformance [large]
                 ENVIRONMENT ${on_device} LABELS long TIMEOUT 3600)

set(host_parts [table],[rules]~[device],[arguments],[scalars],[harness])
add_command_test(conformance_host_openblas COMMAND test_conformance ${host_parts}
                 ENVIRONMENT OCL_ICD_VENDORS=absent.icd OCL_ICD_FILENAMES=)
# The kernels that OpenBLAS falls back on for an x86 processor that is newer than itself.
add_command_test(conformance_host_openblas_fallback COMMAND test_conformance [table]
                 ENVIRONMENT FERRYBLAS_MODE=host OPENBLAS_CORETYPE=Prescott)
add_command_test(conformance_host_reference COMMAND test_conformance ${host_parts}
                 ENVIRONMENT FERRYBLAS_MODE=host FERRYBLAS_HOST_BLAS=${reference_blas} LABELS long)

add_command_test(fuzz_device COMMAND fuzz_blas --seconds 25 ENVIRONMENT ${on_device})
add_command_test(fuzz_host COMMAND fuzz_blas --seconds 8 ENVIRONMENT FERRYBLAS_MODE=host)
add_command_test(fuzz_device_long COMMAND fuzz_blas --seed 2 --seconds 600 --max-size 400
                 ENVIRONMENT ${on_device} LABELS long)

foreach(type s d c z)
  foreach(level 1 2 3)
    foreach(tester x${type}cblat${level} xblat${level}${type})
      add_command_test(netlib_${tester} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/netlib_testers.sh
                       ${PROJECT_BINARY_DIR} ${REFERENCE_BLAS_FOLDER} ${tester})
    endforeach()
  endforeach()
endforeach()

set(portable_kernels elementwise matrix_vector multiply_portable pack reduce solve triangle)
list(TRANSFORM portable_kernels REPLACE .+ ${PROJECT_SOURCE_DIR}/src/kernels/\\0.cl)
add_command_test(conformance_oclgrind
                 COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/oclgrind.sh ${portable_kernels} --
                         $<TARGET_FILE:test_conformance> [simulator]
                 ENVIRONMENT ${on_device} FERRYBLAS_DEVICE=)
