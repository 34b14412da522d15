find_package(Catch2 REQUIRED)

# Tests are compiled far more often than they are run for long.
add_compile_options(-O1)

# Catch2, its main(), and the headers of tests/support, as "support/catch.h".
add_library(test_support STATIC support/main.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC Catch2::Catch2)
target_compile_options(test_support PRIVATE -O0)

# No test touches the user's caches or profiles or obeys their settings, and all share the kernels
# that have been compiled.
set(test_home ${PROJECT_BINARY_DIR}/test-home)
file(MAKE_DIRECTORY ${test_home}/cache ${test_home}/config ${test_home}/pocl)
set(test_environment
    XDG_CACHE_HOME=${test_home}/cache XDG_CONFIG_HOME=${test_home}/config
    POCL_CACHE_DIR=${test_home}/pocl
    FERRYBLAS_MODE= FERRYBLAS_HOST_BLAS= FERRYBLAS_DEVICE_MEMORY= FERRYBLAS_THREADS=
    FERRYBLAS_ON_ERROR= FERRYBLAS_LOG= FERRYBLAS_DOUBLE=)

# add_command_test(name COMMAND word... [ENVIRONMENT NAME=value...] [LABELS label...] [TIMEOUT s])
# A test that runs any command in the test environment. The label `long` keeps it out of CI.
function(add_command_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TIMEOUT" "COMMAND;ENVIRONMENT;LABELS")
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 900)
  endif()
  add_test(NAME ${name} COMMAND ${arg_COMMAND})
  set(environment ${test_environment} ${arg_ENVIRONMENT})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" LABELS "${arg_LABELS}"
                                          TIMEOUT ${arg_TIMEOUT})
endfunction()

# add_test_program(name SOURCES file... [LIBRARIES target...])
# The Catch2 program bin/test_<name>, for tests that run it in more than one way.
function(add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE test_support ${arg_LIBRARIES})
endfunction()

# add_unit_test(name SOURCES file... [LIBRARIES target...] [ENVIRONMENT ...] [LABELS ...] [TIMEOUT s])
# That program, and the test <name> that runs all of it.
function(add_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TIMEOUT" "SOURCES;LIBRARIES;ENVIRONMENT;LABELS")
  add_test_program(${name} SOURCES ${arg_SOURCES} LIBRARIES ${arg_LIBRARIES})
  add_command_test(${name} COMMAND test_${name} ENVIRONMENT ${arg_ENVIRONMENT}
                   LABELS ${arg_LABELS} TIMEOUT ${arg_TIMEOUT})
endfunction()

file(GLOB folder_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder_list IN LISTS folder_lists)
  cmake_path(GET folder_list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
