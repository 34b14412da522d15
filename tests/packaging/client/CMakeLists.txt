# Somebody else's project. WAY is `package` or `blas`.
cmake_minimum_required(VERSION 3.22)
project(client C)

add_executable(client client.c)
target_compile_options(client PRIVATE -H)  # lists the headers that were found
if(WAY STREQUAL package)
  find_package(ferryblas 0.1 REQUIRED)
  target_link_libraries(client ferryblas::ferryblas)
else()
  find_package(BLAS REQUIRED)
  target_link_libraries(client BLAS::BLAS)
endif()
