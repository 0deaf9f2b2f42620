# Adds keepsake::compiled. An installed package does this too, in the game's own build, so that the library always has
# the game's compiler and flags. It is built only if something links it.
function(keepsake_add_compiled source with_simdjson)
    add_library(keepsake_compiled STATIC EXCLUDE_FROM_ALL "${source}")
    # Not an alias: install(EXPORT) of an engine that links it would then ask for keepsake_compiled to be exported too.
    add_library(keepsake::compiled INTERFACE IMPORTED GLOBAL)
    target_link_libraries(keepsake::compiled INTERFACE keepsake_compiled)
    target_link_libraries(keepsake_compiled PUBLIC keepsake::keepsake)
    target_compile_definitions(keepsake_compiled PUBLIC KEEPSAKE_COMPILED
                               PRIVATE $<$<NOT:$<BOOL:${with_simdjson}>>:KEEPSAKE_WITHOUT_SIMDJSON>)
    # A game may link it into several shared libraries, each of which then keeps its copy to itself.
    set_target_properties(keepsake_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                                       CXX_SCAN_FOR_MODULES OFF)
    target_compile_options(keepsake_compiled PRIVATE $<$<BOOL:${MINGW}>:-Wa,-mbig-obj> $<$<BOOL:${MSVC}>:/bigobj>)
endfunction()
