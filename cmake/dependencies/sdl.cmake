# Gives the tests and the examples keepsake_dependency::sdl3, if it is installed or conda-forge has it. Those that need
# it are left out otherwise: SDL takes minutes to build, so it is never fetched.
function(keepsake_provide_sdl)
    keepsake_adopt_target(sdl3)
    if(NOT TARGET keepsake_dependency::sdl3 AND KEEPSAKE_DEPENDENCIES MATCHES "^(auto|system)$")
        keepsake_find_installed(sdl3)
    endif()
    # On Linux it links only libiconv, and loads the rest from the system if it is there.
    if(NOT TARGET keepsake_dependency::sdl3 AND KEEPSAKE_DEPENDENCIES MATCHES "^(auto|conda)$" AND KEEPSAKE_CONDA
       AND LINUX AND NOT CMAKE_CROSSCOMPILING)
        set(prefix "${PROJECT_BINARY_DIR}/conda-sdl3")
        keepsake_conda_create("${prefix}" OPTIONAL --no-deps ${keepsake_sdl3_CONDA}=${keepsake_sdl3_VERSION} libiconv)
        if(EXISTS "${prefix}/lib/libSDL3.so")
            keepsake_stage_headers(sdl3 "${prefix}/include")
            keepsake_define_dependency(sdl3 "${include_dir}" "${prefix}/lib/libSDL3.so")
        endif()
    endif()
    if(NOT TARGET keepsake_dependency::sdl3)
        message(STATUS "keepsake: there is no SDL ${keepsake_sdl3_MINIMUM} or newer, so its example and tests are left out")
    endif()
endfunction()

keepsake_provide_sdl()
