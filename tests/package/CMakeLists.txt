# Builds consumer/ in each way that a game can take keepsake. To stay quick and off the network, the two
# subproject builds are given the dependencies that this build has; the installed package must find its own.
set(prefixes ${CMAKE_PREFIX_PATH})
foreach(name IN LISTS keepsake_core)
    list(APPEND prefixes "${keepsake_stage}/${name}")
endforeach()
list(JOIN prefixes "$<SEMICOLON>" prefixes)

set(ways add_subdirectory)
if(KEEPSAKE_INSTALL)
    list(APPEND ways find_package)
endif()
find_package(Git QUIET)
if(Git_FOUND)
    list(APPEND ways fetch_content)
endif()

foreach(way IN LISTS ways)
    add_test(NAME package.${way} COMMAND "${CMAKE_COMMAND}" -DWAY=${way} "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/${way}"
        "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DBUILD=${PROJECT_BINARY_DIR}" "-DCONFIG=$<CONFIG>" "-DPREFIXES=${prefixes}"
        "-DGENERATOR=${CMAKE_GENERATOR}" "-DCOMPILER=${CMAKE_CXX_COMPILER}" "-DGIT=${GIT_EXECUTABLE}"
        -P "${CMAKE_CURRENT_SOURCE_DIR}/consume.cmake")
    set_tests_properties(package.${way} PROPERTIES COST 50)
endforeach()
