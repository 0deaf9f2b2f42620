// Any bytes as a .pc file, and as the text of one.
#include <keepsake/detail/pc/parts.hpp>
#include <keepsake/pc.hpp>

#include "fuzz/fuzz.hpp"

namespace pc_fuzz {

using namespace fuzz;

void check(std::string_view bytes) {
    const auto document = ks::pc::decode(bytes);
    check_messages(document);
    if (document) {
        const auto encoded = ks::pc::encode(*document);
        require(static_cast<bool>(encoded), "what was decoded can be encoded");
        const auto again = ks::pc::decode(*encoded);
        require(again && *again == *document, "an encoded document decodes equal");
    }

    const auto header = ks::pc::read_header(bytes);
    const auto room = ks::pc::read(bytes);
    check_messages(header);
    check_messages(room);
    if (!room) return;
    require(document && header && written(*header) == written(room->header), "the three readers agree");
    const auto saved = ks::pc::write(*room);
    require(static_cast<bool>(saved), "a room that was read can be written");
    const auto again = ks::pc::read(*saved);
    require(again && *ks::pc::write(*again) == *saved, "a written room reads back equal");
}

}  // namespace pc_fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    std::string masked;
    keepsake::detail::pc_file::append_masked(masked, fuzz::text_of(data, size));
    pc_fuzz::check(masked);
    pc_fuzz::check(fuzz::text_of(data, size));
    return 0;
}
