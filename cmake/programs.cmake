# How the project's own programs are compiled: tests, examples and the benchmark. None of this reaches users.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(keepsake_scripts "${CMAKE_CURRENT_LIST_DIR}/testing")

# Everything that this build has, but simdjson.
add_library(keepsake_program_base INTERFACE)
target_include_directories(keepsake_program_base INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(keepsake_program_base INTERFACE ${keepsake_threads})
foreach(name IN LISTS keepsake_needed)
    if(NOT name MATCHES "^(simdjson|rapidjson|nlohmann|boost_json|cereal)$")
        target_link_libraries(keepsake_program_base INTERFACE keepsake_dependency::${name})
    endif()
endforeach()
# Only those that use SDL link it.
if(TARGET keepsake_dependency::sdl3)
    target_include_directories(keepsake_program_base SYSTEM INTERFACE
                               "$<TARGET_PROPERTY:keepsake_dependency::sdl3,INTERFACE_INCLUDE_DIRECTORIES>")
endif()
foreach(name IN LISTS keepsake_opt_ins)
    string(TOUPPER ${name} name)
    target_compile_definitions(keepsake_program_base INTERFACE KEEPSAKE_WITH_${name})
endforeach()
if(MSVC)
    target_compile_options(keepsake_program_base INTERFACE /W4 /utf-8 /bigobj /permissive-)
else()
    # Designated initializers leave members out on purpose. GCC takes a unity build's sources for headers.
    target_compile_options(keepsake_program_base INTERFACE -Wall -Wextra -Wpedantic -Wconversion -Wshadow
        -Wno-missing-field-initializers $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>
        $<$<BOOL:${MINGW}>:-Wa,-mbig-obj>)
    # savetool is installed, so assertions name no folder of this machine.
    target_compile_options(keepsake_program_base INTERFACE "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/="
                                                           "-fmacro-prefix-map=${PROJECT_BINARY_DIR}/=")
endif()
if(EMSCRIPTEN)
    # As on a desktop: exceptions, threads, the host's files, and room for the stack and the heap.
    set(keepsake_wasm_features -fwasm-exceptions -pthread)
    target_compile_options(keepsake_program_base INTERFACE ${keepsake_wasm_features})
    target_link_options(keepsake_program_base INTERFACE ${keepsake_wasm_features} -sPTHREAD_POOL_SIZE=4 -sNODERAWFS
                        -sSTACK_SIZE=8MB -sINITIAL_MEMORY=1GB)
    if(TARGET keepsake_simdjson_static)
        target_compile_options(keepsake_simdjson_static PRIVATE -pthread)
    endif()
endif()

add_library(keepsake_program INTERFACE)
target_link_libraries(keepsake_program INTERFACE keepsake_program_base keepsake::keepsake)

option(KEEPSAKE_HEADER_ONLY_PROGRAMS "Build every test and example without keepsake::compiled" OFF)
target_link_libraries(keepsake_compiled PRIVATE keepsake_program_base)

# Shares one precompiled header among the targets that link keepsake_program and add no flag of their own.
function(keepsake_precompile target)
    if(CMAKE_DISABLE_PRECOMPILE_HEADERS OR KEEPSAKE_DEMO)
        return()
    endif()
    if(NOT TARGET keepsake_precompiled)
        # An executable, as its users are: Clang refuses a header that was compiled for another kind of target.
        file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/precompiled.cpp" CONTENT "int main() {}\n")
        add_executable(keepsake_precompiled "${PROJECT_BINARY_DIR}/precompiled.cpp")
        target_link_libraries(keepsake_precompiled PRIVATE keepsake_program)
        target_precompile_headers(keepsake_precompiled PRIVATE "${PROJECT_SOURCE_DIR}/cmake/third_party.hpp")
    endif()
    target_precompile_headers(${target} REUSE_FROM keepsake_precompiled)
endfunction()

# keepsake_add_program(<target> <source>... [HEADER_ONLY] [NO_SIMDJSON] [NO_PCH])
#
# An executable with every dependency of this build, in the compiled mode unless it is HEADER_ONLY or NO_SIMDJSON. Its
# sources are compiled as one unit, but for one that defines a macro ahead of an #include, and so means the header to
# see it.
function(keepsake_add_program target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "HEADER_ONLY;NO_SIMDJSON;NO_PCH" "" "")
    add_executable(${target} ${arg_UNPARSED_ARGUMENTS})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${KEEPSAKE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
    foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
        cmake_path(ABSOLUTE_PATH source)
        if(EXISTS "${source}")
            file(READ "${source}" text)
            if(text MATCHES "(^|\n)#define .*\n#include ")
                set_source_files_properties("${source}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
            endif()
        endif()
    endforeach()
    if(arg_NO_SIMDJSON)
        target_link_libraries(${target} PRIVATE keepsake_program_base)
    else()
        target_link_libraries(${target} PRIVATE keepsake_program)
        if(NOT arg_HEADER_ONLY AND NOT KEEPSAKE_HEADER_ONLY_PROGRAMS)
            target_link_libraries(${target} PRIVATE keepsake::compiled)
        endif()
        if(NOT arg_NO_PCH)
            keepsake_precompile(${target})
        endif()
    endif()
endfunction()
option(KEEPSAKE_UNITY "Compile the sources of each test suite and example as one unit" ON)

# Sets `variable` to a command that runs `target` in a fresh, empty folder and fails if it does, or if EXPECT
# names a file that its output differs from.
#
# keepsake_run_command(<variable> <name of the folder> <target> [ARGS <argument>...] [INPUT <file>] [EXPECT <file>])
function(keepsake_run_command variable name target)
    cmake_parse_arguments(PARSE_ARGV 3 arg "" "INPUT;EXPECT" "ARGS")
    set(command ${CMAKE_CROSSCOMPILING_EMULATOR} "$<TARGET_FILE:${target}>" ${arg_ARGS})
    list(JOIN command "$<SEMICOLON>" command)
    set(${variable} "${CMAKE_COMMAND}" "-DCOMMAND=${command}" "-DFOLDER=${PROJECT_BINARY_DIR}/run/${name}"
        "-DINPUT=${arg_INPUT}" "-DEXPECT=${arg_EXPECT}" -P "${keepsake_scripts}/run.cmake" PARENT_SCOPE)
endfunction()

# keepsake_add_run(<test name> <target> [ARGS <argument>...] [INPUT <file>] [EXPECT <file>])
function(keepsake_add_run name target)
    keepsake_run_command(command ${name} ${target} ${ARGN})
    add_test(NAME ${name} COMMAND ${command})
endfunction()

# Writes a response file with which a script compiles as a target that links `library` does. For GCC and Clang.
function(keepsake_write_flags file library)
    set(includes "$<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>")
    list(TRANSFORM CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES APPEND "/?" OUTPUT_VARIABLE implicit)
    list(JOIN implicit "|" implicit)
    string(REPLACE "+" "[+]" implicit "${implicit}")
    # -isystem would move a folder that the compiler searches anyway ahead of those that must hide it.
    set(includes "$<FILTER:$<REMOVE_DUPLICATES:${includes}>,EXCLUDE,^(${implicit}|${PROJECT_SOURCE_DIR}/include)?$>")
    set(defines "$<FILTER:$<TARGET_PROPERTY:${library},INTERFACE_COMPILE_DEFINITIONS>,EXCLUDE,^$>")
    set(sysroot "")
    if(CMAKE_OSX_SYSROOT)
        set(sysroot "-isysroot \"${CMAKE_OSX_SYSROOT}\"")
    endif()
    file(GENERATE OUTPUT "${file}" CONTENT "-std=c++20 ${CMAKE_CXX_FLAGS} ${sysroot}
\"-I${PROJECT_SOURCE_DIR}/include\"
$<$<BOOL:${includes}>:\"-isystem$<JOIN:${includes},\"\n\"-isystem>\">
$<$<BOOL:${defines}>:-D$<JOIN:${defines}, -D>>
")
endfunction()
