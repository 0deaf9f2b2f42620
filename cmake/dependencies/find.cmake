# Turns a dependency that is already on the machine into the target keepsake_dependency::<name>.
# Shared by the build and the installed package.
include("${CMAKE_CURRENT_LIST_DIR}/table.cmake")

# Not required: a platform may have no thread library, and its game then defines KEEPSAKE_NO_THREADS.
find_package(Threads QUIET)
set(keepsake_threads "")
if(TARGET Threads::Threads)
    set(keepsake_threads Threads::Threads)
endif()

function(keepsake_define_dependency name include_dir)
    add_library(keepsake_dependency::${name} INTERFACE IMPORTED GLOBAL)
    set_property(TARGET keepsake_dependency::${name} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${include_dir}")
    target_link_libraries(keepsake_dependency::${name} INTERFACE ${ARGN})
    if(keepsake_${name}_LIBRARY)
        target_link_libraries(keepsake_dependency::${name} INTERFACE ${keepsake_threads})
    endif()
    if(name STREQUAL "sqlite")
        target_link_libraries(keepsake_dependency::${name} INTERFACE ${CMAKE_DL_LIBS})
    elseif(name STREQUAL "sodium" AND ARGN MATCHES "/libsodium[.]a$")
        target_compile_definitions(keepsake_dependency::${name} INTERFACE SODIUM_STATIC)
    endif()
endfunction()

# Sets `target` to the one that the project has for `name`, or to nothing.
function(keepsake_project_target name)
    set(target "" PARENT_SCOPE)
    foreach(candidate IN LISTS keepsake_${name}_TARGETS)
        if(TARGET ${candidate})
            # `sqlite3` may be SQLite's shell.
            get_target_property(type ${candidate} TYPE)
            if(type MATCHES "_LIBRARY$")
                set(target ${candidate} PARENT_SCOPE)
                return()
            endif()
        endif()
    endforeach()
endfunction()

# A second copy of a library that the project already has would break the one-definition rule.
function(keepsake_adopt_target name)
    keepsake_project_target(${name})
    if(target AND NOT TARGET keepsake_dependency::${name})
        keepsake_define_dependency(${name} "" ${target})
    endif()
endfunction()

# A find_path() validator for the dependency `name`.
function(keepsake_is_new_enough verdict include_dir)
    set(macros ${keepsake_${name}_VERSION_MACROS})
    set(version "")
    set(defines "")
    foreach(word IN LISTS macros)
        if(word MATCHES "[.]" AND EXISTS "${include_dir}/${word}")
            file(STRINGS "${include_dir}/${word}" lines REGEX "^#define +[A-Z0-9_]*VERSION")
            string(APPEND defines "${lines};")
        elseif(defines MATCHES "#define +${word} +\"?([0-9._]+)")
            list(APPEND version ${CMAKE_MATCH_1})
        endif()
    endforeach()
    string(REGEX REPLACE "[;_]" "." version "${version}")
    if(macros AND NOT version VERSION_GREATER_EQUAL "${keepsake_${name}_MINIMUM}")
        set(${verdict} FALSE PARENT_SCOPE)
    endif()
endfunction()

# A multi-config build of keepsake leaves a library in lib/<configuration>. Sets `keepsake_library` to a target of all
# that are there. CMake gives a configuration with no library of its own the first of them.
function(keepsake_find_configurations name prefix)
    set(target keepsake_${name}_configurations)
    foreach(config IN ITEMS Release RelWithDebInfo MinSizeRel Debug ${CMAKE_CONFIGURATION_TYPES} ${CMAKE_BUILD_TYPE})
        set(keepsake_archive keepsake_archive-NOTFOUND)
        find_library(keepsake_archive NAMES ${keepsake_${name}_LIBRARY} PATHS "${prefix}/lib/${config}"
                     NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
        if(keepsake_archive)
            if(NOT TARGET ${target})
                add_library(${target} STATIC IMPORTED GLOBAL)
            endif()
            string(TOUPPER ${config} config)
            set_property(TARGET ${target} APPEND PROPERTY IMPORTED_CONFIGURATIONS ${config})
            set_property(TARGET ${target} PROPERTY IMPORTED_LOCATION_${config} "${keepsake_archive}")
            set(keepsake_library ${target} PARENT_SCOPE)
        endif()
    endforeach()
endfunction()

# Looks for the header and, in the same prefix, the library. LIBRARY_VALIDATOR may refuse that library, and other
# arguments go to find_path().
function(keepsake_find_files name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" LIBRARY_VALIDATOR "")
    list(TRANSFORM arg_LIBRARY_VALIDATOR PREPEND "VALIDATOR;")
    set(keepsake_include keepsake_include-NOTFOUND)
    set(keepsake_library keepsake_library-NOTFOUND)
    find_path(keepsake_include ${keepsake_${name}_HEADER} VALIDATOR keepsake_is_new_enough NO_CACHE
              ${arg_UNPARSED_ARGUMENTS})
    if(NOT keepsake_include)
        return()
    endif()
    if(keepsake_${name}_LIBRARY)
        cmake_path(SET prefix NORMALIZE "${keepsake_include}/..")
        find_library(keepsake_library NAMES ${keepsake_${name}_LIBRARY} PATHS "${prefix}"
                     PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE} lib64 lib ${arg_LIBRARY_VALIDATOR}
                     NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
        if(NOT keepsake_library)
            keepsake_find_configurations(${name} "${prefix}")
        endif()
        if(keepsake_library)
            keepsake_define_dependency(${name} "${keepsake_include}" "${keepsake_library}")
        endif()
    else()
        keepsake_define_dependency(${name} "${keepsake_include}")
    endif()
endfunction()

function(keepsake_find_in_prefix name prefix)
    keepsake_find_files(${name} PATHS "${prefix}/include" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
endfunction()

# Loads the dependency's own CMake package, if one is installed that is new enough.
function(keepsake_load_package name)
    set(package ${keepsake_${name}_PACKAGE})
    if(package)
        # Asking for a version would refuse newer ones, and loading an old one would leave its targets in the
        # way. An impossible version loads nothing and lists the candidates, but forgets the user's <package>_DIR.
        set(given "$CACHE{${package}_DIR}")
        find_package(${package} 0.0.0 EXACT CONFIG QUIET)
        if(given)
            set_property(CACHE ${package}_DIR PROPERTY VALUE "${given}")
        endif()
        foreach(config version IN ZIP_LISTS ${package}_CONSIDERED_CONFIGS ${package}_CONSIDERED_VERSIONS)
            if(version MATCHES "^[0-9.]+$" AND version VERSION_GREATER_EQUAL "${keepsake_${name}_MINIMUM}")
                cmake_path(GET config PARENT_PATH ${package}_DIR)
                find_package(${package} CONFIG QUIET)
                break()
            endif()
        endforeach()
    endif()
endfunction()

# Further arguments are prefixes to try as well.
function(keepsake_find_installed name)
    list(APPEND CMAKE_PREFIX_PATH ${ARGN})
    keepsake_load_package(${name})
    keepsake_adopt_target(${name})
    if(NOT TARGET keepsake_dependency::${name})
        keepsake_find_files(${name})
    endif()
endfunction()
