# GCC 15 from conda-forge, installed into the build folder. Linux only.
set(KEEPSAKE_GCC15_DIR "${CMAKE_BINARY_DIR}/gcc15" CACHE PATH "Where GCC 15 is, or is to be installed")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES KEEPSAKE_GCC15_DIR)

if(NOT EXISTS "${KEEPSAKE_GCC15_DIR}/bin/g++")
    include("${CMAKE_CURRENT_LIST_DIR}/../dependencies/conda.cmake")
    keepsake_conda_create("${KEEPSAKE_GCC15_DIR}" gxx=15)
endif()

set(CMAKE_C_COMPILER "${KEEPSAKE_GCC15_DIR}/bin/gcc")
set(CMAKE_CXX_COMPILER "${KEEPSAKE_GCC15_DIR}/bin/g++")
# Its programs need its libstdc++, and it does not search /usr for headers.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,-rpath,${KEEPSAKE_GCC15_DIR}/lib")
set(KEEPSAKE_DEPENDENCIES conda CACHE STRING "Where dependencies come from: auto, system, conda or fetch")
