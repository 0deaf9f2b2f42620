# Uses a compiler from conda-forge, and installs its packages (the further arguments) into the build folder. Linux only.
macro(keepsake_use_conda_compiler name c_compiler cxx_compiler)
    string(TOUPPER "KEEPSAKE_${name}_DIR" keepsake_compiler_dir)
    set(${keepsake_compiler_dir} "${CMAKE_BINARY_DIR}/${name}" CACHE PATH "Where ${name} is, or is to be installed")
    list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ${keepsake_compiler_dir})
    set(keepsake_compiler_prefix "${${keepsake_compiler_dir}}")

    if(NOT EXISTS "${keepsake_compiler_prefix}/bin/${cxx_compiler}")
        include("${CMAKE_CURRENT_LIST_DIR}/../dependencies/conda.cmake")
        keepsake_conda_create("${keepsake_compiler_prefix}" ${ARGN})
    endif()

    set(CMAKE_C_COMPILER "${keepsake_compiler_prefix}/bin/${c_compiler}")
    set(CMAKE_CXX_COMPILER "${keepsake_compiler_prefix}/bin/${cxx_compiler}")
    # Its programs need its libstdc++, and it does not search /usr for headers.
    set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,-rpath,${keepsake_compiler_prefix}/lib")
    set(KEEPSAKE_DEPENDENCIES conda CACHE STRING "Where dependencies come from: auto, system, conda or fetch")
endmacro()

# The project asks for C++20, and CMake 3.25 knows no flag for C++26, so this flag is put after CMake's own. The first
# form reaches the tests that call the compiler themselves.
macro(keepsake_use_standard standard)
    set(CMAKE_CXX_FLAGS_INIT "-std=c++${standard}")
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-std=c++${standard}>")
endmacro()
