# This layer only records steps, which is never hot, in four types, which is slow to optimise.
add_compile_options(-O1)
add_layer(lapack ferryblas_stream)
file(GLOB family_sources CONFIGURE_DEPENDS */*.cpp)
target_sources(ferryblas_lapack PRIVATE ${family_sources})
# But the device waits for this arithmetic.
set_source_files_properties(schur/window.cpp PROPERTIES COMPILE_OPTIONS -O3)

# A family is a folder with a check.cpp. lapack/families.h lists them for the preprocessor.
file(GLOB families CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */check.cpp)
list(TRANSFORM families REPLACE "(.+)/check.cpp" "MACRO(\\1)")
list(JOIN families " " families)
file(CONFIGURE OUTPUT families.h
     CONTENT "#pragma once\n#define FERRYBLAS_FOR_EACH_FAMILY(MACRO) @families@\n")
target_include_directories(ferryblas_lapack PUBLIC ${PROJECT_BINARY_DIR}/src)
