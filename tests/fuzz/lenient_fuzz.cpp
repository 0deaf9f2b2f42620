// Lenient reading takes all that strict reading does, and gives values that are written as strict JSON.
#include "fuzz/fuzz.hpp"
#include "support/everything.hpp"

namespace lenient_fuzz {

using namespace fuzz;

template <class T> void check(std::string_view text) {
    const auto lenient = ks::from_json<T>(text, {.lenient = true});
    check_messages(lenient);
    if (lenient) check_stable(*lenient);
    if (const auto strict = ks::from_json<T>(text)) {
        require(lenient && written(*lenient) == written(*strict), "leniency changes nothing in strict JSON");
    }
}

}  // namespace lenient_fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    lenient_fuzz::check<everything::All>(fuzz::text_of(data, size));
    lenient_fuzz::check<keepsake::value>(fuzz::text_of(data, size));
    return 0;
}
