# The layout is the same on every system, with no lib64 and no multiarch, and every file finds the
# others from where it lies. So the tree can be moved, and a wheel can unpack it anywhere.
include(CMakePackageConfigHelpers)

configure_file(ferryblas.pc.in ferryblas.pc @ONLY)
write_basic_package_version_file(ferryblas-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS ferryblas_launcher DESTINATION bin)
install(TARGETS ferryblas DESTINATION lib)
install(TARGETS ferryblas_blas ferryblas_tools ferryblas_watcher DESTINATION lib/ferryblas)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include/ferryblas)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ferryblas.pc DESTINATION lib/pkgconfig)
install(FILES ferryblas-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/ferryblas-config-version.cmake
        DESTINATION lib/cmake/ferryblas)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/ferryblas)

# What scripts/build-wheel adds to the prefix: the licences of what it compiles in.
if(FERRYBLAS_BUNDLE)
  install(DIRECTORY ${FERRYBLAS_BUNDLE}/ DESTINATION .)
endif()

add_subdirectory(debian)
