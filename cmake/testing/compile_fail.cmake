# Passes if COMMAND refuses SOURCE with exactly one error, which has the text of its first line, `// expect: <text>`.
# With REFLECTION, a second line `// with reflection: <text>` takes its place. If that text is `compiles`, it must.
file(READ "${SOURCE}" text)
if(NOT text MATCHES "^// expect: ([^\r\n]+)")
    message(FATAL_ERROR "The first line of ${SOURCE} must be `// expect: <text of the error>`")
endif()
set(expected "${CMAKE_MATCH_1}")
if(REFLECTION AND text MATCHES "^[^\n]*\n// with reflection: ([^\r\n]+)")
    set(expected "${CMAKE_MATCH_1}")
endif()

set(ENV{LC_ALL} C)
execute_process(COMMAND ${COMMAND} "${SOURCE}" RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)

string(REGEX MATCHALL "[0-9]: (fatal )?error: " errors "${log}")
list(LENGTH errors count)
# Only the error's own line counts: the compiler also quotes source lines, which may hold the text.
string(REGEX MATCH "[0-9]: (fatal )?error: [^\n]*" error "${log}")
string(FIND "${error}" "${expected}" position)

if(expected STREQUAL "compiles")
    if(NOT status EQUAL 0)
        message(FATAL_ERROR "Reflection should have made it valid:\n${log}")
    endif()
elseif(status EQUAL 0)
    message(FATAL_ERROR "It compiled, but should have failed with: ${expected}")
elseif(NOT count EQUAL 1 OR position EQUAL -1)
    message(NOTICE "${log}")
    message(FATAL_ERROR "Got ${count} error(s); wanted exactly one, saying: ${expected}")
endif()
