// The predicted pass accepts nothing that the reader refuses, and gives the same value and warnings.
#include "fuzz/fuzz.hpp"
#include "support/everything.hpp"
#include "support/json.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace fuzz;
    using everything::All;
    const std::string_view text = text_of(data, size);

    for (const std::size_t depth : {std::size_t{3}, ks::limits{}.max_depth}) {
        const ks::read_options options{.limits = {.max_depth = depth}};
        const auto predicted = support::read_predicted<All>(text, options);
        if (!predicted) continue;
        const auto read = support::read_unpredicted<All>(text, options);
        require(static_cast<bool>(read), "the reader accepts what was predicted");
        require(support::messages_of(read) == support::messages_of(*predicted), "both paths give the same warnings");
        require(written(*read) == written(**predicted), "both paths give one value");
    }
    return 0;
}
