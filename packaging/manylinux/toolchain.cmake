# conda-forge's compilers, which link against glibc 2.28. scripts/build-wheel installs them in TOOLS.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES TOOLS)
set(machine ${CMAKE_HOST_SYSTEM_PROCESSOR})
set(CMAKE_C_COMPILER ${TOOLS}/bin/${machine}-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${TOOLS}/bin/${machine}-conda-linux-gnu-g++)

# Nothing comes from the system that builds.
set(CMAKE_FIND_ROOT_PATH ${TOOLS})
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()

# Where the library looks for a host BLAS on Debian and Ubuntu.
set(CMAKE_LIBRARY_ARCHITECTURE ${machine}-linux-gnu)

set(CMAKE_EXE_LINKER_FLAGS_INIT "-static-libstdc++ -Wl,--as-needed")
# A RUNPATH, unlike an RPATH, would keep the program's own folders out of our search for its BLAS.
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-Wl,--disable-new-dtags")
