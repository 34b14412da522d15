find_package(CLI11 REQUIRED)

# Parsing a command line is never hot, and CLI11 takes three times as long to compile at -O3.
add_compile_options(-O1)
add_compile_definitions(FERRYBLAS_VERSION="${PROJECT_VERSION}")

add_library(ferryblas_environment STATIC environment.cpp)
target_link_libraries(ferryblas_environment PUBLIC ferryblas_stats)

add_executable(ferryblas_launcher launcher.cpp preload.cpp process.cpp)
target_link_libraries(ferryblas_launcher PRIVATE ferryblas_environment CLI11::CLI11)
set_target_properties(ferryblas_launcher PROPERTIES OUTPUT_NAME ferryblas)

# The subcommands that open a device, to which the launcher hands over.
add_executable(ferryblas_tools tools.cpp check.cpp check_blas.cpp hosts.cpp
               info.cpp tune.cpp tune_trials.cpp)
target_link_libraries(ferryblas_tools PRIVATE ferryblas_environment ferryblas_route CLI11::CLI11)
set_target_properties(ferryblas_tools PROPERTIES OUTPUT_NAME ferryblas-tools
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ferryblas)

add_dependencies(ferryblas_launcher ferryblas ferryblas_tools)
