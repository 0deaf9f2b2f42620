# Downloads upstream releases. Their own CMake projects are not run, as they would add options, targets and
# install rules to the user's build; the compiled ones are built here, as static libraries.
include(FetchContent)

# Sets `archive` to where keepsake_try_release() leaves the release of `name`.
function(keepsake_archive_path name)
    cmake_path(GET keepsake_${name}_URL FILENAME file)
    set(archive "${PROJECT_BINARY_DIR}/downloads/${name}/${file}" PARENT_SCOPE)
endfunction()

# Sets `source_dir`.
function(keepsake_download name)
    keepsake_archive_path(${name})
    if(NOT EXISTS "${archive}")
        set(archive "${keepsake_${name}_URL}")
    endif()
    FetchContent_Declare(keepsake_${name} URL "${archive}" URL_HASH SHA256=${keepsake_${name}_SHA256} TLS_VERIFY ON
                         DOWNLOAD_EXTRACT_TIMESTAMP OFF SOURCE_SUBDIR no-such-folder)
    FetchContent_MakeAvailable(keepsake_${name})
    set(source_dir "${keepsake_${name}_SOURCE_DIR}" PARENT_SCOPE)
endfunction()

# Each keepsake_build_<name>() leaves its library in `folder` and sets `library` to what a user links.

function(keepsake_build_static name source_dir folder)
    add_library(keepsake_${name}_static STATIC ${ARGN})
    # A multi-config generator adds a folder for each configuration, which keepsake_find_configurations() knows of.
    set_target_properties(keepsake_${name}_static PROPERTIES OUTPUT_NAME ${keepsake_${name}_LIBRARY}
        ARCHIVE_OUTPUT_DIRECTORY "${folder}" DEBUG_POSTFIX "" POSITION_INDEPENDENT_CODE ON COMPILE_WARNING_AS_ERROR OFF
        UNITY_BUILD OFF)
    # It may be installed, so its assertions name no folder of this machine.
    if(NOT MSVC)
        target_compile_options(keepsake_${name}_static PRIVATE "-fmacro-prefix-map=${source_dir}=${name}")
    endif()
endfunction()

function(keepsake_build_simdjson source_dir folder)
    keepsake_build_static(simdjson "${source_dir}" "${folder}" "${source_dir}/src/simdjson.cpp")
    target_include_directories(keepsake_simdjson_static SYSTEM PRIVATE "${source_dir}/include" "${source_dir}/src")
    target_compile_features(keepsake_simdjson_static PRIVATE cxx_std_20)
    target_link_libraries(keepsake_simdjson_static PRIVATE ${keepsake_threads})
    set(library keepsake_simdjson_static PARENT_SCOPE)
endfunction()

function(keepsake_build_zstd source_dir folder)
    file(GLOB sources "${source_dir}/lib/common/*.c" "${source_dir}/lib/compress/*.c" "${source_dir}/lib/decompress/*.c")
    keepsake_build_static(zstd "${source_dir}" "${folder}" ${sources})
    target_compile_definitions(keepsake_zstd_static PRIVATE ZSTD_DISABLE_ASM)
    set(library keepsake_zstd_static PARENT_SCOPE)
endfunction()

function(keepsake_build_sqlite source_dir folder)
    keepsake_build_static(sqlite "${source_dir}" "${folder}" "${source_dir}/sqlite3.c")
    set(library keepsake_sqlite_static PARENT_SCOPE)
endfunction()

# Sets `compiler` to the C compiler, with the flags by which CMake would aim it at this build's platform.
function(keepsake_c_compiler_command)
    set(flags "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS}")
    foreach(option TARGET EXTERNAL_TOOLCHAIN)
        if(CMAKE_C_COMPILER_${option} AND CMAKE_C_COMPILE_OPTIONS_${option})
            string(APPEND flags " ${CMAKE_C_COMPILE_OPTIONS_${option}}${CMAKE_C_COMPILER_${option}}")
        endif()
    endforeach()
    if(CMAKE_SYSROOT_COMPILE)
        string(APPEND flags " --sysroot=${CMAKE_SYSROOT_COMPILE}")
    elseif(CMAKE_SYSROOT)
        string(APPEND flags " --sysroot=${CMAKE_SYSROOT}")
    endif()
    if(APPLE)
        set(sdk "${CMAKE_OSX_SYSROOT}")
        if(NOT sdk)
            set(sdk macosx)
        endif()
        if(NOT IS_DIRECTORY "${sdk}")
            execute_process(COMMAND xcrun --sdk ${sdk} --show-sdk-path OUTPUT_VARIABLE sdk OUTPUT_STRIP_TRAILING_WHITESPACE)
        endif()
        string(APPEND flags " -isysroot ${sdk}")
        if(CMAKE_OSX_ARCHITECTURES)
            string(APPEND flags " -arch ${CMAKE_OSX_ARCHITECTURES}")
        endif()
        if(CMAKE_OSX_DEPLOYMENT_TARGET AND CMAKE_C_OSX_DEPLOYMENT_TARGET_FLAG)
            string(APPEND flags " ${CMAKE_C_OSX_DEPLOYMENT_TARGET_FLAG}${CMAKE_OSX_DEPLOYMENT_TARGET}")
        endif()
    endif()
    separate_arguments(flags UNIX_COMMAND "${flags}")
    # A configure script would take a warning for a missing feature.
    list(FILTER flags EXCLUDE REGEX "^-Werror")
    set(compiler "${CMAKE_C_COMPILER}" ${flags} PARENT_SCOPE)
endfunction()

# Sets `obstacle` if libsodium cannot be built here.
function(keepsake_sodium_obstacle)
    find_program(KEEPSAKE_MAKE NAMES gmake make NO_CMAKE_FIND_ROOT_PATH)
    if(MSVC OR NOT KEEPSAKE_MAKE OR CMAKE_OSX_ARCHITECTURES MATCHES ";")
        set(obstacle "building libsodium takes sh, make and GCC or Clang, and is for one architecture" PARENT_SCOPE)
    endif()
endfunction()

# libsodium's own configure script decides how it gets randomness and wipes memory, so it is not bypassed.
function(keepsake_build_sodium source_dir folder)
    set(obstacle "")
    keepsake_sodium_obstacle()
    if(obstacle)
        message(FATAL_ERROR "keepsake: ${obstacle}. Install libsodium instead, and name its folder in CMAKE_PREFIX_PATH.")
    endif()
    keepsake_c_compiler_command()
    # The default flags add debug information, which would name this machine's folders.
    set(settings "LDFLAGS=${CMAKE_EXE_LINKER_FLAGS}" CFLAGS=-O2 "CPPFLAGS=-fmacro-prefix-map=${source_dir}=sodium")
    if(CMAKE_CROSSCOMPILING OR CMAKE_OSX_ARCHITECTURES)
        execute_process(COMMAND ${compiler} -dumpmachine OUTPUT_VARIABLE host OUTPUT_STRIP_TRAILING_WHITESPACE)
        # configure knows Clang's name for MinGW only with another ending.
        string(REPLACE -windows-gnu -mingw32 host "${host}")
        list(APPEND settings --host=${host})
    endif()
    foreach(tool AR RANLIB NM)
        if(CMAKE_${tool})
            list(APPEND settings "${tool}=${CMAKE_${tool}}")
        endif()
    endforeach()
    list(JOIN compiler " " compiler)
    # configure would write this header; the archive has the same one, filled in, for MSVC.
    file(COPY "${source_dir}/builds/msvc/version.h" DESTINATION "${folder}/../include/sodium")
    include(ExternalProject)
    ExternalProject_Add(keepsake_sodium_build SOURCE_DIR "${source_dir}"
        CONFIGURE_COMMAND sh <SOURCE_DIR>/configure --quiet --disable-shared --with-pic --disable-dependency-tracking
                          "CC=${compiler}" ${settings}
        BUILD_COMMAND "${KEEPSAKE_MAKE}" -s -C src/libsodium
        INSTALL_COMMAND "${CMAKE_COMMAND}" -E copy src/libsodium/.libs/libsodium.a "${folder}/libsodium.a"
        BUILD_BYPRODUCTS "${folder}/libsodium.a")
    add_library(keepsake_sodium_static STATIC IMPORTED GLOBAL)
    set_target_properties(keepsake_sodium_static PROPERTIES IMPORTED_LOCATION "${folder}/libsodium.a"
                          INTERFACE_COMPILE_DEFINITIONS SODIUM_STATIC INTERFACE_LINK_LIBRARIES "${keepsake_threads}")
    add_dependencies(keepsake_sodium_static keepsake_sodium_build)
    set(library keepsake_sodium_static PARENT_SCOPE)
endfunction()
