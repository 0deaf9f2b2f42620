# How `auto` looks for a static copy of a compiled dependency, so that a game has no further file to ship.

# A find_library() validator. The game may link keepsake into a shared library, and a distribution's archives are often
# for programs only.
function(keepsake_is_position_independent verdict archive)
    if(APPLE OR WIN32 OR EMSCRIPTEN)
        return()
    endif()
    try_compile(links SOURCE_FROM_CONTENT empty.cpp "int main() {}\n" NO_CACHE LINK_OPTIONS -shared
                LINK_LIBRARIES -Wl,--whole-archive "${archive}" -Wl,--no-whole-archive)
    set(${verdict} ${links} PARENT_SCOPE)
endfunction()

# As keepsake_find_installed(), but passes over a shared library.
function(keepsake_find_static name)
    keepsake_load_package(${name})
    set(types "")
    foreach(target IN LISTS keepsake_${name}_TARGETS)
        if(TARGET ${target})
            get_target_property(type ${target} TYPE)
            list(APPEND types ${type})
        endif()
    endforeach()
    if(NOT "SHARED_LIBRARY" IN_LIST types)
        keepsake_adopt_target(${name})
    endif()
    if(NOT TARGET keepsake_dependency::${name})
        list(GET keepsake_${name}_LIBRARY 0 stem)
        set(keepsake_${name}_LIBRARY lib${stem}.a lib${stem}_static.a ${stem}_static.lib)
        keepsake_find_files(${name} LIBRARY_VALIDATOR keepsake_is_position_independent)
    endif()
endfunction()

# Sets `obstacle` to why the release of `name` cannot be built here, or to nothing once it is downloaded.
function(keepsake_try_release name)
    set(obstacle "")
    if(name STREQUAL "sodium")
        keepsake_sodium_obstacle()
    endif()
    keepsake_archive_path(${name})
    if(obstacle OR EXISTS "${archive}")
        return(PROPAGATE obstacle)
    endif()

    # A failure is remembered, so that a machine that is offline waits only once.
    set(failure keepsake_${name}_${keepsake_${name}_VERSION}_FAILURE)
    if(FETCHCONTENT_FULLY_DISCONNECTED)
        set(obstacle "FETCHCONTENT_FULLY_DISCONNECTED is set")
    elseif(DEFINED CACHE{${failure}})
        set(obstacle "$CACHE{${failure}}")
    else()
        message(STATUS "keepsake: downloading ${keepsake_${name}_URL}")
        file(DOWNLOAD "${keepsake_${name}_URL}" "${archive}.part" STATUS status TLS_VERIFY ON
             TIMEOUT 120 INACTIVITY_TIMEOUT 20)
        list(POP_FRONT status code)
        if(code EQUAL 0)
            file(SHA256 "${archive}.part" hash)
            set(status "it has the wrong SHA-256")
        endif()
        if(code EQUAL 0 AND hash STREQUAL keepsake_${name}_SHA256)
            file(RENAME "${archive}.part" "${archive}")
        else()
            file(REMOVE "${archive}.part")
            set(obstacle "the download failed (${status}). To try again, configure with --fresh")
            set(${failure} "${obstacle}" CACHE INTERNAL "")
        endif()
    endif()
    return(PROPAGATE obstacle)
endfunction()

# Runs at the end of the game's top CMakeLists.txt. If the game has got its own copy of `name` since it added keepsake,
# as one of the further arguments, that replaces ours: two copies would break the one-definition rule.
function(keepsake_yield_to_project name)
    set(keepsake_${name}_TARGETS ${ARGN})
    keepsake_project_target(${name})
    if(target)
        message(STATUS "keepsake: dependencies (project, found later): ${name}")
        set_target_properties(keepsake_dependency::${name} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES ""
                              INTERFACE_COMPILE_DEFINITIONS "" INTERFACE_LINK_LIBRARIES "")
        target_link_libraries(keepsake_dependency::${name} INTERFACE ${target})
    endif()
endfunction()
