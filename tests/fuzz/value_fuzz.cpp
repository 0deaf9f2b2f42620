// Any text into a `value`, with simdjson's DOM parser as a second opinion on what is JSON.
#include <simdjson.h>

#include "fuzz/fuzz.hpp"
#include "support/json.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace fuzz;
    const std::string_view text = text_of(data, size);

    const auto read = ks::from_json<ks::value>(text);
    check_messages(read);
    const auto unpredicted = support::read_unpredicted<ks::value>(text);
    require(static_cast<bool>(read) == static_cast<bool>(unpredicted), "both paths accept the same texts");
    if (read) {
        require(written(*read) == written(*unpredicted), "both paths give one value");
        require(support::warnings_of(read) == support::warnings_of(unpredicted), "both paths warn alike");
        require(*ks::from_json<ks::value>(*ks::to_json(*read, {.pretty = true})) == *read, "indenting changes nothing");
        check_stable(*read);
    }

    // The DOM parser allows another depth and one byte order mark, and refuses numbers that it cannot hold.
    if (text.starts_with("\xEF\xBB\xBF") || (!read && read.error().code == ks::errc::too_deep)) return 0;
    simdjson::dom::parser parser;
    const simdjson::error_code verdict =
        parser.parse(simdjson::padded_string(text.data(), text.size()).data(), size).error();
    if (verdict == simdjson::NUMBER_ERROR || verdict == simdjson::BIGINT_ERROR) return 0;
    // It has no escapes of bytes.
    if (read && verdict == simdjson::STRING_ERROR && (text.find("\\ud") != text.npos || text.find("\\uD") != text.npos))
        return 0;
    // It also takes a NUL for the end of a number or a literal.
    if (verdict == simdjson::SUCCESS && text.find('\0') != std::string_view::npos) return 0;
    require(static_cast<bool>(read) == (verdict == simdjson::SUCCESS), "the DOM parser agrees");
    return 0;
}
