cmake_minimum_required(VERSION 3.25)

function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE "${WORK}")
unset(ENV{CXXFLAGS})

if(WAY STREQUAL "find_package")
    # Moved after the install, as a packager would.
    run("${CMAKE_COMMAND}" --install "${BUILD}" --config "${CONFIG}" --prefix "${WORK}/staged" OUTPUT_QUIET)
    file(RENAME "${WORK}/staged" "${WORK}/installed keepsake")
    set(PREFIXES "${WORK}/installed keepsake")
elseif(WAY STREQUAL "fetch_content")
    # A repository of the files as they are now, committed or not.
    set(repository "${WORK}/repository")
    file(COPY "${SOURCE}/CMakeLists.txt" "${SOURCE}/LICENSE" "${SOURCE}/cmake" "${SOURCE}/include" DESTINATION "${repository}")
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
run("${CMAKE_COMMAND}" --build "${WORK}/build" --config "${CONFIG}" --target play)

# The consumer asks for nothing, so every flag that it got is ours.
if(EXISTS "${WORK}/build/compile_commands.json" AND NOT CMAKE_HOST_WIN32)
    file(READ "${WORK}/build/compile_commands.json" database)
    string(JSON command GET "${database}" 0 command)
    separate_arguments(flags UNIX_COMMAND "${command}")
    list(FILTER flags INCLUDE REGEX "^-")
    list(FILTER flags EXCLUDE REGEX "^-(I.*|isystem|isysroot|arch|std=gnu[+][+]2.|pthread|DSIMDJSON_.*|o|c)$")
    if(flags)
        message(FATAL_ERROR "keepsake::keepsake pushed flags on its user: ${flags}")
    endif()
endif()
