# The package finds the library in a folder above it, so a copy here works uninstalled.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ferryblas/*.py ferryblas/*.typed)
foreach(file IN LISTS files)
  configure_file(${file} ${PROJECT_BINARY_DIR}/lib/python/${file} COPYONLY)
endforeach()
