# Downloads upstream releases. Their own CMake projects are not run, as they would add options, targets and
# install rules to the user's build; the three compiled ones are built here, as static libraries.
include(FetchContent)

# Sets `source_dir`.
function(keepsake_download name)
    set(hash "")
    if(keepsake_${name}_SHA256)
        set(hash URL_HASH SHA256=${keepsake_${name}_SHA256})
    endif()
    FetchContent_Declare(keepsake_${name} URL ${keepsake_${name}_URL} ${hash} TLS_VERIFY ON
                         DOWNLOAD_EXTRACT_TIMESTAMP OFF SOURCE_SUBDIR no-such-folder)
    FetchContent_MakeAvailable(keepsake_${name})
    set(source_dir "${keepsake_${name}_SOURCE_DIR}" PARENT_SCOPE)
endfunction()

# Each keepsake_build_<name>() leaves its library in `folder` and sets `library` to what a user links.

function(keepsake_build_static name folder)
    add_library(keepsake_${name}_static STATIC ${ARGN})
    # The generator expression keeps multi-config generators from adding a folder of their own.
    set_target_properties(keepsake_${name}_static PROPERTIES OUTPUT_NAME ${name} ARCHIVE_OUTPUT_DIRECTORY "$<1:${folder}>"
        DEBUG_POSTFIX "" POSITION_INDEPENDENT_CODE ON COMPILE_WARNING_AS_ERROR OFF UNITY_BUILD OFF)
endfunction()

function(keepsake_build_simdjson source_dir folder)
    keepsake_build_static(simdjson "${folder}" "${source_dir}/src/simdjson.cpp")
    target_include_directories(keepsake_simdjson_static SYSTEM PRIVATE "${source_dir}/include" "${source_dir}/src")
    target_compile_features(keepsake_simdjson_static PRIVATE cxx_std_20)
    target_link_libraries(keepsake_simdjson_static PRIVATE Threads::Threads)
    set(library keepsake_simdjson_static PARENT_SCOPE)
endfunction()

function(keepsake_build_zstd source_dir folder)
    file(GLOB sources "${source_dir}/lib/common/*.c" "${source_dir}/lib/compress/*.c" "${source_dir}/lib/decompress/*.c")
    keepsake_build_static(zstd "${folder}" ${sources})
    target_compile_definitions(keepsake_zstd_static PRIVATE ZSTD_DISABLE_ASM)
    set(library keepsake_zstd_static PARENT_SCOPE)
endfunction()

# libsodium's own configure script decides how it gets randomness and wipes memory, so it is not bypassed.
function(keepsake_build_sodium source_dir folder)
    find_program(KEEPSAKE_MAKE NAMES gmake make NO_CMAKE_FIND_ROOT_PATH)
    if(MSVC OR NOT KEEPSAKE_MAKE)
        message(FATAL_ERROR "keepsake: building libsodium takes sh, make and GCC or Clang. Install libsodium "
                            "instead, and name its folder in CMAKE_PREFIX_PATH.")
    endif()
    set(host "")
    if(CMAKE_CROSSCOMPILING)
        execute_process(COMMAND "${CMAKE_C_COMPILER}" -dumpmachine OUTPUT_VARIABLE host OUTPUT_STRIP_TRAILING_WHITESPACE)
        set(host --host=${host})
    endif()
    # configure would write this header; the archive has the same one, filled in, for MSVC.
    file(COPY "${source_dir}/builds/msvc/version.h" DESTINATION "${folder}/../include/sodium")
    include(ExternalProject)
    ExternalProject_Add(keepsake_sodium_build SOURCE_DIR "${source_dir}"
        CONFIGURE_COMMAND sh <SOURCE_DIR>/configure --quiet --disable-shared --with-pic --disable-dependency-tracking
                          ${host} "CC=${CMAKE_C_COMPILER}"
        BUILD_COMMAND "${KEEPSAKE_MAKE}" -s -C src/libsodium
        INSTALL_COMMAND "${CMAKE_COMMAND}" -E copy src/libsodium/.libs/libsodium.a "${folder}/libsodium.a"
        BUILD_BYPRODUCTS "${folder}/libsodium.a")
    add_library(keepsake_sodium_static STATIC IMPORTED GLOBAL)
    set_target_properties(keepsake_sodium_static PROPERTIES IMPORTED_LOCATION "${folder}/libsodium.a"
                          INTERFACE_COMPILE_DEFINITIONS SODIUM_STATIC INTERFACE_LINK_LIBRARIES Threads::Threads)
    add_dependencies(keepsake_sodium_static keepsake_sodium_build)
    set(library keepsake_sodium_static PARENT_SCOPE)
endfunction()
