# Installs a pkg-config module for each target: keepsake, keepsake-compiled, keepsake-zstd and so on. Every path in them
# starts from the file's own folder, so the prefix can be moved.

# Adds what the dependency `name` takes to `requires`, `cflags` and `libs`.
function(keepsake_pkg_config_flags name)
    set(bundle "\${libdir}/keepsake/${name}")
    if(NOT name IN_LIST keepsake_bundled)
        if(keepsake_${name}_PKG_CONFIG)
            list(APPEND requires "${keepsake_${name}_PKG_CONFIG} >= ${keepsake_${name}_MINIMUM}")
        endif()
        return(PROPAGATE requires)
    endif()

    string(APPEND cflags " -I${bundle}/include")
    if(keepsake_${name}_LIBRARY)
        list(GET keepsake_${name}_LIBRARY 0 stem)
        set(folder "${bundle}/lib")
        if(TARGET keepsake_${name}_static AND CMAKE_CONFIGURATION_TYPES AND NOT name STREQUAL "sodium")
            string(APPEND folder /Release)
        endif()
        string(APPEND libs " -L${folder} -l${stem}")
        if(EXISTS "${keepsake_stage}/${name}/lib/lib${stem}${CMAKE_SHARED_LIBRARY_SUFFIX}")
            string(APPEND libs " -Wl,-rpath,${folder}")
        elseif(name STREQUAL "sodium")
            string(APPEND cflags " -DSODIUM_STATIC")
        elseif(name STREQUAL "sqlite" AND CMAKE_DL_LIBS)
            string(REGEX REPLACE "^(-l)?(.+)" " -l\\2" loader "${CMAKE_DL_LIBS}")
            string(APPEND libs "${loader}")
        endif()
    endif()
    return(PROPAGATE cflags libs)
endfunction()

# keepsake_install_pkg_config(<module> <description> [DEPENDENCIES <name>...] [DEFINES <macro>...] [VARIABLE <line>])
function(keepsake_install_pkg_config module description)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" VARIABLE "DEPENDENCIES;DEFINES")
    if(module STREQUAL "keepsake")
        set(requires "")
        set(cflags " -I\${includedir}")
    else()
        set(requires "keepsake = ${PROJECT_VERSION}")
        set(cflags "")
    endif()
    set(libs "")
    foreach(name IN LISTS arg_DEPENDENCIES)
        keepsake_pkg_config_flags(${name})
    endforeach()
    foreach(macro IN LISTS arg_DEFINES)
        string(APPEND cflags " -D${macro}")
    endforeach()
    list(JOIN requires ", " requires)

    file(RELATIVE_PATH prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
    string(REGEX REPLACE "/$" "" prefix "${prefix}")
    file(RELATIVE_PATH includedir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
    file(RELATIVE_PATH libdir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    file(CONFIGURE OUTPUT package/${module}.pc @ONLY CONTENT [[
prefix=${pcfiledir}/@prefix@
includedir=${prefix}/@includedir@
libdir=${prefix}/@libdir@
@arg_VARIABLE@
Name: @module@
Description: @description@
Version: @PROJECT_VERSION@
Requires: @requires@
Cflags:@cflags@
Libs:@libs@ @CMAKE_THREAD_LIBS_INIT@
]])
    install(FILES "${PROJECT_BINARY_DIR}/package/${module}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

set(defines "")
if(KEEPSAKE_NO_OS)
    set(defines KEEPSAKE_NO_OS)
endif()
keepsake_install_pkg_config(keepsake "${PROJECT_DESCRIPTION}" DEPENDENCIES ${keepsake_core} DEFINES ${defines})

set(defines KEEPSAKE_COMPILED)
if(NOT KEEPSAKE_WITH_SIMDJSON)
    list(APPEND defines KEEPSAKE_WITHOUT_SIMDJSON)
endif()
cmake_path(ABSOLUTE_PATH package_dir BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE source_dir)
file(RELATIVE_PATH source_dir "${CMAKE_INSTALL_PREFIX}" "${source_dir}")
keepsake_install_pkg_config(keepsake-compiled "keepsake's compiled mode: build the file in the variable 'source' with the game"
                            DEFINES ${defines} VARIABLE "source=\${prefix}/${source_dir}/keepsake.cpp\n")

foreach(name IN LISTS keepsake_opt_ins)
    keepsake_install_pkg_config(keepsake-${name} "keepsake with ${name}" DEPENDENCIES ${name})
endforeach()
