// Any text into a struct of every shape: plainly, into a target, and with salvage.
#include "fuzz/fuzz.hpp"
#include "support/everything.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace fuzz;
    using everything::All;
    const std::string_view text = text_of(data, size);

    const auto read = ks::from_json<All>(text);
    check_messages(read);
    if (read) check_stable(*read);
    if (!read) require(read.error().line > 0, "an error has a place");

    All target;
    const bool filled = static_cast<bool>(ks::from_json_into(target, text));
    require(filled == static_cast<bool>(read), "both calls accept the same texts");
    require(filled ? written(target) == written(*read) : target == All{}, "a target takes all or nothing");

    const auto salvaged = ks::from_json<All>(text, {.salvage = true});
    check_messages(salvaged);
    if (salvaged) check_stable(*salvaged);
    if (read) require(salvaged && written(*salvaged) == written(*read), "salvage changes nothing that fits");
    if (salvaged && !read) require(!salvaged.warnings().empty(), "salvage says what it left out");
    return 0;
}
