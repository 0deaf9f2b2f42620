cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/support.cmake")

file(REMOVE_RECURSE "${WORK}")
unset(ENV{CXXFLAGS})

if(WAY STREQUAL "find_package")
    # Moved after the install, as a packager would.
    run("${CMAKE_COMMAND}" --install "${BUILD}" --config "${CONFIG}" --prefix "${WORK}/staged" OUTPUT_QUIET)
    file(RENAME "${WORK}/staged" "${WORK}/installed keepsake")
    set(PREFIXES "${WORK}/installed keepsake" ${OUTSIDE_PREFIXES})
elseif(WAY STREQUAL "fetch_content")
    # A repository of the files as they are now, committed or not.
    set(repository "${WORK}/repository")
    file(COPY "${SOURCE}/CMakeLists.txt" "${SOURCE}/LICENSE" "${SOURCE}/cmake" "${SOURCE}/include" "${SOURCE}/src"
         DESTINATION "${repository}")
    set(git "${GIT}" -C "${repository}" -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false)
    run(${git} init --quiet --initial-branch=main)
    run(${git} add .)
    run(${git} commit --quiet --message=snapshot)
    set(SOURCE "file://${repository}")
endif()

file(WRITE "${WORK}/settings.cmake" "set(CMAKE_PREFIX_PATH \"${PREFIXES}\" CACHE PATH \"\")\n")
run("${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_LIST_DIR}/consumer" -B "${WORK}/build" -G "${GENERATOR}" --no-warn-unused-cli
    -C "${WORK}/settings.cmake" "-DCMAKE_CXX_COMPILER=${COMPILER}" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    -DKEEPSAKE_DEPENDENCIES=system -DWAY=${WAY} "-DSOURCE=${SOURCE}")
set(build "${CMAKE_COMMAND}" --build "${WORK}/build" --config "${CONFIG}" --target)
# FetchContent ends in add_subdirectory, so the compiler would get the same command and files as it does that way.
if(NOT WAY STREQUAL "fetch_content" OR CMAKE_HOST_WIN32)
    run(${build} play_header_only)
endif()
if(BUILD_LIBRARY)
    run(${build} play_compiled)
    # Its parts are built by now, so only the linker can refuse it. GNU ld and its like on Linux must not.
    execute_process(COMMAND ${build} mixed_game RESULT_VARIABLE refused)
    if(NOT refused OR CMAKE_HOST_LINUX)
        run(${build} play_mixed)
    endif()
    # A game that takes the installed engine gets the library through it.
    run(${build} engine)
    run("${CMAKE_COMMAND}" --install "${WORK}/build" --config "${CONFIG}" --prefix "${WORK}/engine" OUTPUT_QUIET)
    file(READ "${WORK}/engine/lib/cmake/engine/engine-targets.cmake" exported)
    if(NOT exported MATCHES "LINK_ONLY:keepsake::compiled>")
        message(FATAL_ERROR "The installed engine should link keepsake::compiled:\n${exported}")
    endif()
    # CXXFLAGS is unset, so on Linux the standard library is GNU's.
    execute_process(COMMAND ${build} unlike_game OUTPUT_VARIABLE said ERROR_VARIABLE said)
    if(CMAKE_HOST_LINUX AND NOT said MATCHES "undefined [^\n]*library_has_these_containers")
        message(FATAL_ERROR "A game with other containers than the library's should not link:\n${said}")
    endif()
endif()

if(NOT EXISTS "${WORK}/build/compile_commands.json" OR CMAKE_HOST_WIN32)
    return()
endif()
file(READ "${WORK}/build/compile_commands.json" database)
string(JSON count LENGTH "${database}")
math(EXPR last "${count} - 1")
set(compiled_files "")
foreach(index RANGE ${last})
    string(JSON command GET "${database}" ${index} command)
    string(JSON file GET "${database}" ${index} file)
    cmake_path(GET file FILENAME name)
    separate_arguments(flags UNIX_COMMAND "${command}")

    if("-DKEEPSAKE_COMPILED" IN_LIST flags AND name MATCHES "^(game|keepsake)[.]cpp$")
        list(APPEND compiled_files ${name})
    endif()

    # Whether or not it was built, a file must find all that it includes.
    if(name MATCHES "^(game|keepsake)[.]cpp$")
        list(FIND flags -o output)
        list(SUBLIST flags 0 ${output} compiler)
        run(${compiler} -M "${file}" OUTPUT_QUIET)
    endif()

    # The consumer asks for nothing, so every flag that it got is ours.
    list(FILTER flags INCLUDE REGEX "^-")
    list(FILTER flags EXCLUDE REGEX "^-(I.*|isystem|isysroot|arch|mmacosx-version-min=.*|std=gnu[+][+]2.|pthread|DSIMDJSON_.*|DKEEPSAKE_COMPILED|o|c)$")
    if(flags AND NOT name STREQUAL "keepsake.cpp")
        message(FATAL_ERROR "keepsake pushed flags on its user: ${flags}")
    endif()
endforeach()
list(SORT compiled_files)
if(NOT compiled_files STREQUAL "game.cpp;keepsake.cpp")
    message(FATAL_ERROR "The library and one of the two game.cpp should be in the compiled mode, not: ${compiled_files}")
endif()
