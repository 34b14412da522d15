cmake_minimum_required(VERSION 3.22)
project(ferryblas VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A drop-in BLAS that runs on a GPU through OpenCL")

option(BUILD_TESTING "Build the tests and benchmarks" ON)
option(FERRYBLAS_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wno-psabi $<$<BOOL:${FERRYBLAS_WERROR}>:-Werror>)

# The library loads drivers itself, so it takes only OpenCL's headers: the distribution's, and not
# the CUDA toolkit's.
find_path(OpenCL_INCLUDE_DIR CL/cl_icd.h NO_SYSTEM_ENVIRONMENT_PATH REQUIRED)
find_package(Threads REQUIRED)

# Adds every source of src/<name> as the static library ferryblas_<name>, which may use the rest.
function(add_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  add_library(ferryblas_${name} STATIC ${sources})
  target_include_directories(ferryblas_${name}
                             PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(ferryblas_${name} PUBLIC ${ARGN})
endfunction()

if(BUILD_TESTING)
  enable_testing()
endif()

# Each folder that has a CMakeLists.txt, lowest layer first.
set(folders src/core src/process src/stats src/device src/tuning src/runtime src/resident
            src/stream src/lapack src/host src/interpose src/fallback src/route src/netlib src/numpy
            src/api src/cli python packaging)
if(BUILD_TESTING)
  list(APPEND folders tests bench)
endif()
foreach(folder IN LISTS folders)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
