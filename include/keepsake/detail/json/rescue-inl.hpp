#pragma once

#include <utility>

#include <keepsake/detail/json/rescue/mender.hpp>
#include <keepsake/json/rescue.hpp>

namespace keepsake {

KEEPSAKE_ONCE result<std::string> rescue_json(std::string_view text, const rescue_options& options) {
    return detail::or_out_of_memory([&]() -> result<std::string> {
        if (text.size() > options.limits.max_size) return detail::size_error(options.limits.max_size);
        detail::loss_log log(options.limits.max_warnings);
        const auto kind =
            options.knows_version ? detail::rescued_text::root_of_known_version : detail::rescued_text::root;
        auto json = detail::json_mender(log, options.limits.max_depth, options.join, kind)
                        .run(detail::after_bom(text), options.cut_short);
        if (!json) return json.error();
        return log.attach_to(detail::without_broken_references(*std::move(json), log, true));
    });
}

}  // namespace keepsake
