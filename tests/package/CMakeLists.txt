# In the compiled mode, a game's file includes neither of these. The second can only fail in a build for Windows.
if(NOT MSVC)
    set(flags "${CMAKE_CURRENT_BINARY_DIR}/flags-$<CONFIG>.rsp")
    keepsake_write_flags("${flags}" keepsake_program)
    add_test(NAME package.includes COMMAND "${CMAKE_CXX_COMPILER}" "@${flags}" -DKEEPSAKE_COMPILED -M
                                           "${CMAKE_CURRENT_SOURCE_DIR}/consumer/game.cpp")
    set_tests_properties(package.includes PROPERTIES FAIL_REGULAR_EXPRESSION "/(simdjson|windows)[.]h[^p]")
endif()

# No suite of such a build links the compiled library.
if(NOT KEEPSAKE_WITH_SIMDJSON)
    add_executable(without_simdjson without_simdjson.cpp)
    target_link_libraries(without_simdjson PRIVATE keepsake_program keepsake::compiled)
    keepsake_add_run(package.without_simdjson without_simdjson)
endif()

if(NOT KEEPSAKE_TEST_BUILDS OR NOT KEEPSAKE_WITH_SIMDJSON)
    return()
endif()

# Builds consumer/ in each way that a game can take keepsake. To stay quick and off the network, the two
# subproject builds are given the dependencies that this build has; the installed package must find its own.
set(prefixes ${CMAKE_PREFIX_PATH})
list(JOIN prefixes "$<SEMICOLON>" outside_prefixes)
foreach(name IN LISTS keepsake_core)
    list(APPEND prefixes "${keepsake_stage}/${name}")
endforeach()
list(JOIN prefixes "$<SEMICOLON>" prefixes)

# The test package.<name> runs <script>.cmake. Further arguments set more of its variables.
function(keepsake_add_package_test name script)
    add_test(NAME package.${name} COMMAND "${CMAKE_COMMAND}" "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/${name}"
        "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DBUILD=${PROJECT_BINARY_DIR}" "-DCONFIG=$<CONFIG>" "-DPREFIXES=${prefixes}"
        "-DOUTSIDE_PREFIXES=${outside_prefixes}" "-DGENERATOR=${CMAKE_GENERATOR}" "-DCOMPILER=${CMAKE_CXX_COMPILER}"
        ${ARGN} -P "${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake")
endfunction()

keepsake_add_package_test(no_threads no_threads)

if(KEEPSAKE_INSTALL)
    # A binary rightly names its sources if it has debug information, and its runtime if that is in the build folder.
    string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
    cmake_path(IS_PREFIX PROJECT_SOURCE_DIR "${CMAKE_CXX_COMPILER}" own_compiler)
    set(searched ALL)
    if(MSVC OR own_compiler OR NOT config OR " ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${config}}" MATCHES " -g"
       OR (keepsake_from_fetch AND CMAKE_C_FLAGS_${config} MATCHES "-g"))
        set(searched TEXT)
    endif()
    keepsake_add_package_test(installed installed -DSEARCHED=${searched} -DVERSION=${PROJECT_VERSION})
endif()

if(KEEPSAKE_SLOW_TESTS AND LINUX)
    keepsake_add_package_test(static static "-DCONDA=${KEEPSAKE_CONDA}")
endif()

set(ways add_subdirectory)
if(KEEPSAKE_INSTALL AND KEEPSAKE_SLOW_TESTS)
    list(APPEND ways find_package)
endif()
find_package(Git QUIET)
if(Git_FOUND)
    list(APPEND ways fetch_content)
endif()

# Every way preprocesses the game in both modes. Only one builds the library: the installed package, which defines the
# target anew. The other two share their target with this build, whose suites link it.
set(library_way "")
if(KEEPSAKE_SLOW_TESTS AND KEEPSAKE_INSTALL)
    set(library_way find_package)
elseif(KEEPSAKE_SLOW_TESTS)
    set(library_way add_subdirectory)
endif()

foreach(way IN LISTS ways)
    keepsake_add_package_test(${way} consume -DWAY=${way} "-DGIT=${GIT_EXECUTABLE}"
                              "-DBUILD_LIBRARY=$<STREQUAL:${way},${library_way}>")
    set_tests_properties(package.${way} PROPERTIES COST 50)
endforeach()
if(library_way)
    set_tests_properties(package.${library_way} PROPERTIES COST 150)
endif()
