# It loads every library that it times, ferryblas too, so that none calls into another.
add_executable(bench_lapack main.cpp problem.cpp libraries.cpp)
target_include_directories(bench_lapack PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bench_lapack PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(bench_lapack PRIVATE -O1)
add_dependencies(bench_lapack ferryblas)
