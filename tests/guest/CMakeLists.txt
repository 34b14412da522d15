include(../support/pytest.cmake)
# The shim passes calls on to the distribution's ICD loader, and not to the CUDA toolkit's.
find_library(OpenCL_LIBRARY OpenCL NO_SYSTEM_ENVIRONMENT_PATH)
find_package(OpenCL REQUIRED)
include_directories(. ${PROJECT_SOURCE_DIR}/include)

# Linked ahead of libOpenCL, which does what preloading it would.
add_library(opencl_shim SHARED support/shim.cpp)
target_link_libraries(opencl_shim PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})

file(GLOB scenarios CONFIGURE_DEPENDS scenarios/*.cpp)
add_library(guest_support OBJECT support/scenario.cpp support/problem.cpp)
add_executable(test_guest ${scenarios})
target_link_libraries(test_guest PRIVATE guest_support opencl_shim ferryblas Threads::Threads)

foreach(topic threads fork exit limits leaks idle process faults cache)
  add_command_test(guest_${topic} COMMAND test_guest ${topic})
endforeach()
add_command_test(guest_memory COMMAND test_guest memory
                 ENVIRONMENT FERRYBLAS_HOST_BLAS=${REFERENCE_BLAS_FOLDER}/libblas.so.3)

add_unit_test(guest_in_place SOURCES in_place_test.cpp LIBRARIES opencl_shim ferryblas_stream)

add_executable(guest_constructor programs/constructor.c)
add_library(guest_plugin MODULE programs/constructor.c)
target_link_libraries(guest_constructor PRIVATE ferryblas)
target_link_libraries(guest_plugin PRIVATE ferryblas)
# A backtrace ends at such a library's frames, before it reaches dlopen's.
target_compile_options(guest_plugin PRIVATE -fno-asynchronous-unwind-tables -fno-unwind-tables)
add_executable(guest_load programs/load.c)
target_link_libraries(guest_load PRIVATE ${CMAKE_DL_LIBS})
find_library(BLAS64_LIBRARY libblas64.so.3)
if(BLAS64_LIBRARY)  # without it, its test fails
  add_executable(guest_wide programs/wide.c)
  target_link_libraries(guest_wide PRIVATE ${BLAS64_LIBRARY})
endif()
add_pytest(guest_hosts FILE test_hosts.py)
add_pytest(guest_runtime FILE test_runtime.py)
add_pytest(guest_unharmed FILE test_unharmed.py)
# Those tests compile these as a user would. This tells clang-tidy how.
add_library(guest_programs OBJECT EXCLUDE_FROM_ALL programs/catch.cpp programs/interrupted.c)

# The scenarios, the shim and the library as one program, which its test builds. The scenarios call
# no LAPACK and no NumPy, so those layers are linked as they are.
function(add_sanitized_test name sanitizers)
  set(program test_guest_${name})
  set(patterns core process stats device tuning runtime resident stream host interpose fallback route
               netlib api)
  list(TRANSFORM patterns REPLACE .+ ${PROJECT_SOURCE_DIR}/src/\\0/*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns} support/shim.cpp)
  list(FILTER sources EXCLUDE REGEX "/(python|thread_controls)\\.cpp$")
  set(kernels ${PROJECT_BINARY_DIR}/src/device/kernel_source.cpp)
  set_source_files_properties(${kernels} PROPERTIES GENERATED ON)
  add_executable(${program} EXCLUDE_FROM_ALL ${scenarios} ${sources} ${kernels})
  add_dependencies(${program} ferryblas_device ferryblas_lapack ferryblas_numpy)
  # A folder compiles faster as one file, since its sources instantiate the same templates.
  foreach(source IN LISTS scenarios sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${program} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD ON
                        UNITY_BUILD_MODE GROUP)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/src)
  target_compile_definitions(${program} PRIVATE $<TARGET_PROPERTY:ferryblas_host,COMPILE_DEFINITIONS>)
  target_compile_options(${program} PRIVATE -O0 -g1 -UNDEBUG -Wno-subobject-linkage
                         -fsanitize=${sanitizers} -fno-sanitize-recover=all)
  target_precompile_headers(${program} PRIVATE <algorithm> <atomic> <chrono> <complex> <filesystem>
                            <functional> <map> <mutex> <span> <thread> <variant> <vector>)
  target_link_options(${program} PRIVATE -fsanitize=${sanitizers})
  target_link_libraries(${program} PRIVATE guest_support $<TARGET_FILE:ferryblas_numpy>
                                           $<TARGET_FILE:ferryblas_lapack>
                                           OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})

  add_command_test(guest_${name}_build COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR}
                   --target ${program} --parallel 1)
  # TSan would sleep at exit after OpenBLAS's destructor, which that library's callers do not survive.
  # Other drivers have leaks and races of their own, even when they offer no device.
  add_command_test(guest_${name} COMMAND ${program} ${ARGN} ENVIRONMENT
                   OCL_ICD_VENDORS=pocl.icd OCL_ICD_FILENAMES= FERRYBLAS_DEVICE=
                   "TSAN_OPTIONS=atexit_sleep_ms=0 suppressions='${CMAKE_CURRENT_SOURCE_DIR}/support/tsan.supp'")
  set_tests_properties(guest_${name}_build PROPERTIES FIXTURES_SETUP ${program} RESOURCE_LOCK build)
  set_tests_properties(guest_${name} PROPERTIES FIXTURES_REQUIRED ${program})
endfunction()

add_sanitized_test(tsan thread threads faults_in_gemv exit_while_other_threads idle)
add_sanitized_test(asan address,undefined threads faults_in_dot faults_in_gemv exit_while_other_threads
                   memory_held memory_stays)
