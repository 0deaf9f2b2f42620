#pragma once

#include <keepsake/binary/rescue.hpp>
#include <keepsake/detail/binary/rescuer.hpp>

namespace keepsake {

KEEPSAKE_ONCE result<std::string> rescue_binary(std::string_view bytes, std::span<const byte_range> lost,
                                                const rescue_options& options) {
    return detail::or_out_of_memory([&]() -> result<std::string> {
        detail::bin::body in(bytes);
        if (const result<void> opened = in.open(); !opened) return opened.error();
        if (!lost.empty() && lost.front().begin < in.offset(in.data))
            return detail::bin::fault_at(lost.front().begin, errc::damaged, "a part of the schema is lost");
        // The first run only gathers the clues, as those after the damage count too.
        detail::bin::version_clues clues(in);
        static_cast<void>(detail::bin::rescuer(in, lost, options, clues).run());
        clues.is_complete = true;
        return detail::bin::rescuer(in, lost, options, clues).run();
    });
}

}  // namespace keepsake
