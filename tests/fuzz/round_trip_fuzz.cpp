// The input steers the making of a value, which is written in some style and must read back equal.
#include <cstring>

#include "fuzz/fuzz.hpp"
#include "support/generator.hpp"

namespace round_trip_fuzz {

/// Gives the input eight bytes at a time, and then zeros.
struct input_engine {
    std::string_view rest;

    std::uint64_t operator()() {
        std::array<char, 8> bytes{};
        rest.remove_prefix(rest.copy(bytes.data(), bytes.size()));
        return std::bit_cast<std::uint64_t>(bytes);
    }
};

}  // namespace round_trip_fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace fuzz;
    const std::string_view input = text_of(data, size);
    everything::generator make(round_trip_fuzz::input_engine{input});
    const ks::write_options style = everything::style(static_cast<int>(make.below(30)));

    const everything::All original = make.all();
    const auto text = ks::to_json(original, style);
    require(text && text.warnings().empty(), "a value is written cleanly");
    const auto read = ks::from_json<everything::All>(*text);
    require(read && read.warnings().empty() && *read == original, "a value reads back equal");

    const auto quoted = ks::to_json(input, style);
    const auto unquoted = ks::from_json<std::string>(*quoted);
    require(static_cast<bool>(unquoted), "any bytes are written as a string that can be read");
    require((*unquoted == input) == quoted.warnings().empty(), "a string reads back equal unless a warning said so");
    return 0;
}
