add_layer(device ferryblas_process)
target_include_directories(ferryblas_device SYSTEM PUBLIC ${OpenCL_INCLUDE_DIR})

set(folder ${PROJECT_SOURCE_DIR}/src)
set(script ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${folder}/*.cl)
add_custom_command(OUTPUT kernel_source.cpp DEPENDS ${kernels} ${script} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DOUTPUT=kernel_source.cpp -P ${script})
target_sources(ferryblas_device PRIVATE kernel_source.cpp)
