// Any bytes as a binary body: they are refused, or load as their JSON does, into their own type and into a patched one.
// Neither may take more memory than the limit that the fuzzers run under.
#include <keepsake/binary.hpp>

#include "binary/patched.hpp"
#include "binary/realm.hpp"
#include "fuzz/fuzz.hpp"
#include "support/everything.hpp"

namespace binary_fuzz {

using namespace fuzz;

template <class T> void part_cycles([[maybe_unused]] ks::result<T>& read) {
    if constexpr (requires { realm::part_cycles(*read); }) {
        if (read) realm::part_cycles(*read);
    }
}

template <class T>
void check(std::string_view bytes, const ks::result<std::string>& text, const ks::read_options& options) {
    auto read = ks::from_binary<T>(bytes, options);
    const ks::detail::unless_finished parts_read([&] { part_cycles(read); });
    check_messages(read);
    if (!text) return require(!read || text.error().code == ks::errc::too_large, "bad bytes do not load");
    auto expected = ks::from_json<T>(*text, options);
    const ks::detail::unless_finished parts_expected([&] { part_cycles(expected); });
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
    binary_fuzz::check<realm::Realm<realm::build::plain>>(bytes, text, {.salvage = size % 2 == 0, .limits = limits});
    binary_fuzz::check<realm::Realm<realm::build::modded>>(bytes, text, {.limits = limits});
    if (!text) static_cast<void>(keepsake::from_binary<keepsake::value>(bytes));
    return 0;
}
