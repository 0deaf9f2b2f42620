# Which simdjson a game gets that adds keepsake and sets no option. A stand-in of version 99 takes the place of its
# release and of installed copies, so nothing is downloaded and no real copy is new enough.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/support.cmake")

file(REMOVE_RECURSE "${WORK}")
unset(ENV{CXXFLAGS})
file(COPY "${SOURCE}/CMakeLists.txt" "${SOURCE}/cmake" "${SOURCE}/include" "${SOURCE}/src" DESTINATION "${WORK}/keepsake")
file(READ "${SOURCE}/cmake/dependencies/table.cmake" table)

# Writes the stand-in's sources in WORK/<copy>. With further arguments, compiles them with those.
function(make_copy copy)
    set(folder "${WORK}/${copy}")
    file(WRITE "${folder}/include/simdjson.h" "#define SIMDJSON_VERSION \"99.0.0\"\nconst char* which_copy();\n")
    file(WRITE "${folder}/src/simdjson.cpp" "const char* name = \"${copy}\";\nconst char* which_copy() { return name; }\n")
    file(MAKE_DIRECTORY "${folder}/lib")
    if(ARGN)
        run("${COMPILER}" src/simdjson.cpp ${ARGN} WORKING_DIRECTORY "${folder}")
    endif()
endfunction()

make_copy(release)
run_cmake(-E tar czf release.tar.gz release WORKING_DIRECTORY "${WORK}")
file(SHA256 "${WORK}/release.tar.gz" hash)
file(WRITE "${WORK}/tampered.tar.gz" "something else")
make_copy(shared -shared -fPIC -o lib/libsimdjson.so)
make_copy(archive -c -fPIC -o simdjson.o)
make_copy(fixed_archive -c -fno-PIC -o simdjson.o)
foreach(copy archive fixed_archive)
    run(ar rcs lib/libsimdjson.a simdjson.o WORKING_DIRECTORY "${WORK}/${copy}")
endforeach()
make_copy(own)

# The game's code is in a shared library, which not every archive can be part of.
file(WRITE "${WORK}/game/engine.cpp" "#include <simdjson.h>\nconst char* engine() { return which_copy(); }\n")
file(WRITE "${WORK}/game/game.cpp" "#include <cstdio>\nconst char* engine();\nint main() { std::printf(\"got %s.\", engine()); }\n")
file(WRITE "${WORK}/game/CMakeLists.txt" [[
cmake_minimum_required(VERSION 3.25)
project(game CXX)
add_subdirectory(../keepsake keepsake)
add_library(engine SHARED engine.cpp)
target_link_libraries(engine PUBLIC keepsake::keepsake)
add_executable(game game.cpp)
target_link_libraries(game PRIVATE engine)
add_custom_target(play COMMAND game)
if(OWN)
    add_library(own SHARED ../own/src/simdjson.cpp)
    add_library(simdjson::simdjson SHARED IMPORTED)
    add_dependencies(simdjson::simdjson own)
    set_target_properties(own PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<1:${CMAKE_BINARY_DIR}>")
    set_target_properties(simdjson::simdjson PROPERTIES IMPORTED_LOCATION "${CMAKE_BINARY_DIR}/libown.so"
                          INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_SOURCE_DIR}/../own/include")
endif()
]])

# Configures the game with `download` as the release and the copy `installed` on its prefix path. Sets `said`.
function(configure_game download installed)
    file(WRITE "${WORK}/keepsake/cmake/dependencies/table.cmake" "${table}
set(keepsake_simdjson_MINIMUM 99)
set(keepsake_simdjson_URL \"file://${WORK}/${download}.tar.gz\")
set(keepsake_simdjson_SHA256 ${hash})\n")
    file(REMOVE_RECURSE "${WORK}/build")
    execute_process(COMMAND "${CMAKE_COMMAND}" -S "${WORK}/game" -B "${WORK}/build" -G "${GENERATOR}" ${ARGN}
                            "-DCMAKE_CXX_COMPILER=${COMPILER}" "-DCMAKE_PREFIX_PATH=${WORK}/${installed};${PREFIXES}"
                    RESULT_VARIABLE status OUTPUT_VARIABLE said ERROR_VARIABLE said)
    if(NOT status EQUAL 0)
        message(FATAL_ERROR "With the download '${download}' and the copy '${installed}':\n${said}")
    endif()
    return(PROPAGATE said)
endfunction()

function(expect wanted download installed)
    configure_game(${download} ${installed} ${ARGN})
    execute_process(COMMAND "${CMAKE_COMMAND}" --build "${WORK}/build" --target play OUTPUT_VARIABLE log ERROR_VARIABLE log)
    string(REGEX MATCH "ship its shared library" told "${said}")
    if(NOT log MATCHES "got ${wanted}[.]" OR (told AND NOT wanted STREQUAL "shared") OR (wanted STREQUAL "shared" AND NOT told))
        message(FATAL_ERROR "With the download '${download}' and the copy '${installed}', wanted '${wanted}':\n${said}${log}")
    endif()
endfunction()

expect(release release shared)
expect(archive release archive)
expect(release release fixed_archive)
expect(shared missing shared)
expect(shared tampered shared)
expect(own release shared -DOWN=ON)

if(CONDA)
    configure_game(missing none "-DKEEPSAKE_CONDA=${CONDA}")
    if(NOT said MATCHES "ship its shared library.*dependencies [(]conda[)]: simdjson")
        message(FATAL_ERROR "Where only conda-forge can be reached, its simdjson should be used:\n${said}")
    endif()
endif()
