# Both libraries hold the same BLAS, and their version scripts decide which names each one shows.
# Only libferryblas.so has LAPACK.
add_library(ferryblas_control OBJECT control.cpp)
target_link_libraries(ferryblas_control PRIVATE ferryblas_route)

function(add_blas target version_script)
  add_library(${target} SHARED $<TARGET_OBJECTS:ferryblas_netlib> $<TARGET_OBJECTS:ferryblas_control>)
  target_link_libraries(${target} PRIVATE ferryblas_route ferryblas_cxx_runtime)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/${version_script})
  target_link_options(${target} PRIVATE
                      LINKER:--version-script=${script},-z,nodelete,--gc-sections,--as-needed)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${script})
endfunction()

add_blas(ferryblas libferryblas.map)
target_sources(ferryblas PRIVATE $<TARGET_OBJECTS:ferryblas_netlib_lapack> on_load.cpp python.cpp)
target_link_libraries(ferryblas PRIVATE ferryblas_numpy)
set_source_files_properties(python.cpp PROPERTIES
                            COMPILE_DEFINITIONS FERRYBLAS_VERSION="${PROJECT_VERSION}")
add_blas(ferryblas_blas libblas.map)
target_sources(ferryblas_blas PRIVATE thread_controls.cpp)
set_target_properties(ferryblas_blas PROPERTIES OUTPUT_NAME blas SUFFIX .so.3
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ferryblas)

add_library(ferryblas_watcher MODULE watcher.c)
target_link_libraries(ferryblas_watcher PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(ferryblas_watcher PROPERTIES OUTPUT_NAME watcher
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ferryblas)
add_dependencies(ferryblas ferryblas_watcher)
