# Nothing here names a test: folders and files are found. docs/contributing/development.md has the conventions.
cmake_path(SET default_corpus NORMALIZE "${PROJECT_SOURCE_DIR}/../shared/corpus")
set(KEEPSAKE_CORPUS_DIR "${default_corpus}" CACHE PATH "Real game files and public test data; skipped if absent")
set(KEEPSAKE_SUITES "" CACHE STRING "The folders of tests/ to build; empty for all")
option(KEEPSAKE_TEST_BUILDS "Also run the tests that call the compiler: compile-fail, docs and packaging" ON)
option(KEEPSAKE_SLOW_TESTS "Also build the exhaustive suites, the compile-fail tests, and those that build the library anew" ON)

set(suites_without_simdjson writer storage)
# It stands on all the other layers, so with those two it covers the header-only mode.
set(header_only_suites scene)
# Without these, the `test` preset keeps to 12 minutes of CPU. Examples and pages of the manual still use every layer.
set(slow_suites classes memory no_os reflection scene schema throwing two_files worlds)

add_library(keepsake_test_settings INTERFACE)
target_include_directories(keepsake_test_settings INTERFACE . "${PROJECT_SOURCE_DIR}/benchmarks" "${PROJECT_SOURCE_DIR}")
target_compile_definitions(keepsake_test_settings INTERFACE DOCTEST_CONFIG_SUPER_FAST_ASSERTS
    KEEPSAKE_CORPUS_DIR="${KEEPSAKE_CORPUS_DIR}" KEEPSAKE_FIXTURE_DIR="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

add_library(keepsake_test_main OBJECT main.cpp)
target_link_libraries(keepsake_test_main PRIVATE keepsake_dependency::doctest keepsake_test_settings)
target_compile_options(keepsake_test_main PRIVATE ${keepsake_wasm_features})

# keepsake_add_test_program(<target> <source>... [<option>...]): keepsake_add_program, with the tests' settings.
function(keepsake_add_test_program target)
    keepsake_add_program(${target} ${ARGN})
    target_link_libraries(${target} PRIVATE keepsake_test_settings)
endfunction()

# keepsake_add_suite(<name> <source>... [<option>...]): the doctest program <name>_tests and the test <name>.
function(keepsake_add_suite name)
    keepsake_add_test_program(${name}_tests ${ARGN})
    target_link_libraries(${name}_tests PRIVATE keepsake_test_main)
    file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/run/${name}")
    add_test(NAME ${name} COMMAND ${name}_tests WORKING_DIRECTORY "${PROJECT_BINARY_DIR}/run/${name}")
    # Suites start first, as the longest tests are among them. One that runs no case has failed.
    set_tests_properties(${name} PROPERTIES LABELS suite COST 100 FAIL_REGULAR_EXPRESSION "test cases: +0 [|].* 0 skipped")
endfunction()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*_test.cpp */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)
list(REMOVE_ITEM folders package)
# The memory suite replaces `new` and caps the address space, and a sanitizer needs both for itself.
if(NOT LINUX OR CMAKE_CROSSCOMPILING OR CMAKE_CXX_FLAGS MATCHES "-fsanitize" OR NOT KEEPSAKE_WITH_ZSTD)
    list(REMOVE_ITEM folders memory)
endif()
# The worlds suite counts the heap too, but can ask AddressSanitizer for that.
if(NOT LINUX OR CMAKE_CROSSCOMPILING OR CMAKE_CXX_FLAGS MATCHES "-fsanitize=[a-z,]*(thread|memory)")
    list(REMOVE_ITEM folders worlds)
endif()
if(CMAKE_CXX_FLAGS MATCHES "-fno-exceptions")
    list(REMOVE_ITEM folders throwing)
endif()
if(NOT TARGET keepsake_dependency::sdl3)
    list(REMOVE_ITEM folders sdl)
endif()
if(NOT KEEPSAKE_WITH_SQLITE)
    list(REMOVE_ITEM folders world_store)
endif()
if(EMSCRIPTEN)
    list(REMOVE_ITEM folders shared_library)
else()
    list(REMOVE_ITEM folders web)
endif()
if(NOT KEEPSAKE_SLOW_TESTS)
    list(REMOVE_ITEM folders ${slow_suites})
endif()
if(KEEPSAKE_SUITES)
    set(folders ${KEEPSAKE_SUITES})
endif()

# keepsake_add_misuse(<test name> <source> <compiler command>...): passes if the source gives the one error that it expects.
function(keepsake_add_misuse name source)
    list(JOIN ARGN "$<SEMICOLON>" command)
    string(REGEX MATCH "freflection" reflection "${CMAKE_CXX_FLAGS}")
    add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" "-DCOMMAND=${command}" "-DSOURCE=${source}"
                                  "-DREFLECTION=${reflection}" -P "${keepsake_scripts}/compile_fail.cmake")
endfunction()

foreach(suite IN LISTS folders)
    set(options "")
    if(suite IN_LIST header_only_suites)
        set(options HEADER_ONLY)
    endif()
    if(suite IN_LIST suites_without_simdjson)
        set(options NO_SIMDJSON)
    elseif(NOT KEEPSAKE_WITH_SIMDJSON)
        continue()
    endif()
    file(GLOB sources CONFIGURE_DEPENDS "${suite}/*_test.cpp")
    if(sources)
        keepsake_add_suite(${suite} ${sources} ${options})
    endif()
    if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${suite}/CMakeLists.txt")
        add_subdirectory(${suite})
    endif()
endforeach()

# Checks that take too long to be tests. Each is built only when asked for by name.
file(GLOB sources CONFIGURE_DEPENDS exhaustive/*.cpp)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    if(NOT TARGET ${name})
        keepsake_add_test_program(${name} "${source}" NO_SIMDJSON)
        set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
        target_compile_options(${name} PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O2>)
    endif()
endforeach()

if(NOT KEEPSAKE_SUITES)
    add_subdirectory(package)
endif()

if(NOT KEEPSAKE_TEST_BUILDS OR KEEPSAKE_SUITES OR NOT KEEPSAKE_WITH_SIMDJSON)
    return()
endif()

# Tests that only check syntax call the compiler themselves. The misuses share json.hpp, precompiled.
if(NOT MSVC)
    set(flags "${CMAKE_CURRENT_BINARY_DIR}/flags-$<CONFIG>.rsp")
    keepsake_write_flags("${flags}" keepsake_program)
    set(keepsake_check_syntax "${CMAKE_CXX_COMPILER}" "@${flags}" -DKEEPSAKE_COMPILED -fsyntax-only)
endif()
if(NOT MSVC AND KEEPSAKE_SLOW_TESTS)
    set(header "${CMAKE_CURRENT_BINARY_DIR}/misused.hpp")
    file(CONFIGURE OUTPUT "${header}" CONTENT "#include <keepsake/json.hpp>\n")
    add_test(NAME precompile COMMAND "${CMAKE_CXX_COMPILER}" "@${flags}" -DKEEPSAKE_COMPILED -w -x c++-header
                                     -c "${header}" -o "${header}.gch")
    set_tests_properties(precompile PROPERTIES FIXTURES_SETUP precompiled COST 200)

    file(GLOB misuses CONFIGURE_DEPENDS compile_fail/*.cpp)
    foreach(source IN LISTS misuses)
        cmake_path(GET source STEM name)
        keepsake_add_misuse(compile_fail.${name} "${source}" ${keepsake_check_syntax} -include "${header}")
        set_tests_properties(compile_fail.${name} PROPERTIES FIXTURES_REQUIRED precompiled)
    endforeach()
endif()

include("${keepsake_scripts}/docs.cmake")
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
# The reflection suite has that page, as it needs C++26.
list(FILTER pages EXCLUDE REGEX "/reflection[.]md$")
foreach(page IN LISTS pages)
    keepsake_add_page("${page}")
endforeach()
