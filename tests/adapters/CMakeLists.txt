# The cross-check with the real Newtonsoft.Json (Debian: mono-mcs, libnewtonsoft-json5.0-cil). Without it, it is skipped.
if(CMAKE_CROSSCOMPILING)
    return()
endif()
find_program(KEEPSAKE_MCS mcs)
find_program(KEEPSAKE_MONO mono)
find_file(KEEPSAKE_NEWTONSOFT_DLL Newtonsoft.Json.dll PATHS /usr/lib/cli/Newtonsoft.Json-5.0)
if(NOT KEEPSAKE_MCS OR NOT KEEPSAKE_MONO OR NOT KEEPSAKE_NEWTONSOFT_DLL)
    return()
endif()

set(source "${CMAKE_CURRENT_SOURCE_DIR}/newtonsoft_peer.cs")
set(peer "${CMAKE_CURRENT_BINARY_DIR}/newtonsoft_peer.exe")
add_custom_command(OUTPUT "${peer}" DEPENDS "${source}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E copy "${KEEPSAKE_NEWTONSOFT_DLL}" "${CMAKE_CURRENT_BINARY_DIR}"
    COMMAND "${KEEPSAKE_MCS}" "-r:${KEEPSAKE_NEWTONSOFT_DLL}" "-out:${peer}" "${source}")
add_custom_target(newtonsoft_peer DEPENDS "${peer}")
add_dependencies(adapters_tests newtonsoft_peer)
target_compile_definitions(adapters_tests PRIVATE "KEEPSAKE_NEWTONSOFT_PEER=\"'${KEEPSAKE_MONO}' '${peer}'\"")
