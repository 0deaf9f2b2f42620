# Passes if COMMAND refuses SOURCE with exactly one error, which has the text of its first line, `// expect: <text>`.
file(READ "${SOURCE}" text)
if(NOT text MATCHES "^// expect: ([^\r\n]+)")
    message(FATAL_ERROR "The first line of ${SOURCE} must be `// expect: <text of the error>`")
endif()
set(expected "${CMAKE_MATCH_1}")

set(ENV{LC_ALL} C)
execute_process(COMMAND ${COMMAND} "${SOURCE}" RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)

string(REGEX MATCHALL "[0-9]: (fatal )?error: " errors "${log}")
list(LENGTH errors count)
# Only the error's own line counts: the compiler also quotes source lines, which may hold the text.
string(REGEX MATCH "[0-9]: (fatal )?error: [^\n]*" error "${log}")
string(FIND "${error}" "${expected}" position)

if(status EQUAL 0)
    message(FATAL_ERROR "It compiled, but should have failed with: ${expected}")
elseif(NOT count EQUAL 1 OR position EQUAL -1)
    message(NOTICE "${log}")
    message(FATAL_ERROR "Got ${count} error(s); wanted exactly one, saying: ${expected}")
endif()
