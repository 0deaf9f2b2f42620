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

# Builds as a later standard than the C++20 that the project asks for. CMake 3.25 knows no flag for C++26.
macro(keepsake_use_standard standard)
    set(keepsake_standard_flag "-std=c++${standard}")
    set(CMAKE_USER_MAKE_RULES_OVERRIDE_CXX "${CMAKE_CURRENT_LIST_DIR}/standard_flag.cmake")
    # For the tests that call the compiler themselves.
    set(CMAKE_CXX_FLAGS_INIT "${keepsake_standard_flag}")
endmacro()
