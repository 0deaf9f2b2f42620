// Any bytes as a binary body: they are refused, or load as their JSON does, into their own type and into a patched one.
#include <keepsake/binary.hpp>

#include "binary/patched.hpp"
#include "fuzz/fuzz.hpp"
#include "support/everything.hpp"

namespace binary_fuzz {

using namespace fuzz;

template <class T>
void check(std::string_view bytes, const ks::result<std::string>& text, const ks::read_options& options) {
    const auto read = ks::from_binary<T>(bytes, options);
    check_messages(read);
    if (!text) return require(!read || text.error().code == ks::errc::too_large, "bad bytes do not load");
    const auto expected = ks::from_json<T>(*text, options);
    require(static_cast<bool>(read) == static_cast<bool>(expected), "both formats load, or neither");
    require(read ? written(*read) == written(*expected) : read.error().path == expected.error().path,
            "both give one value, or fail in one place");
    require(std::ranges::equal(read.warnings(), expected.warnings(), {}, &ks::warning::path, &ks::warning::path),
            "both warn of the same places");
}

}  // namespace binary_fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view bytes = fuzz::text_of(data, size);
    const keepsake::limits limits{.max_size = std::size_t{1} << 22U};
    const auto text = keepsake::binary_to_json(bytes, {.limits = limits});
    fuzz::check_messages(text);
    binary_fuzz::check<everything::All>(bytes, text, {.limits = limits});
    binary_fuzz::check<patched::All>(bytes, text, {.salvage = size % 2 == 0, .limits = limits});
    return 0;
}
