#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include <keepsake/detail/json/predict/values.hpp>
#include <keepsake/detail/scene/staged.hpp>

namespace keepsake::detail {

/// The predicted pass over `saveables`. It takes ids in ascending order and components of known kinds, with their own
/// `module` ahead of `data`, and leaves all else to the reader.
class objects_predictor {
public:
    objects_predictor(predictor& c, const scene_reading& reading)
        : c_(c), reading_(reading), out_(*reading.staged), followers_(reading.registry->kind_count() + 1) {}

    const char* run(const char* start) {
        const scene_registry& registry = *reading_.registry;
        out_.objects.reserve(registry.size());
        if (!registry.order.empty()) {
            const std::size_t each = (std::min)(registry.order.back()->components.size(), std::size_t{8});
            out_.components.reserve(registry.size() * each);
        }
        return predict_items(c_, start, '{', [&](const char* p) { return object(p); });
    }

private:
    /// Up to here, a repeated key is found by comparing it with each earlier one.
    static constexpr std::size_t most_components = 64;

    [[nodiscard]] KEEPSAKE_INLINE bool is_next(const char* p, std::string_view text) const {
        return static_cast<std::size_t>(c_.end - p) >= text.size() && same_bytes(p, text.data(), text.size());
    }

    const char* object(const char* p) {
        std::string_view id;
        p = past_key(c_, p, id);
        if (p == nullptr || id <= (out_.objects.empty() ? std::string_view() : out_.objects.back().id)) return nullptr;
        reading_.id = out_.arena.copy(id);
        saved_object& saved =
            out_.objects.emplace_back(saved_object{.id = reading_.id, .first = out_.components.size()});
        previous_ = followers_.size() - 1;
        return predict_items(c_, p, '{', [&](const char* at) { return component(at, saved); });
    }

    KEEPSAKE_INLINE const char* component(const char* p, saved_object& saved) {
        const component_kind*& follower = followers_[previous_];
        std::uint32_t ordinal = 0;
        if (follower != nullptr && c_.depth_left != 0 && is_next(p, follower->opening)) [[likely]] {
            --c_.depth_left;
            p = c_.past_space(p + follower->opening.size());
        } else {
            p = opening(p, follower, ordinal);
            if (p == nullptr) return nullptr;
        }
        const component_kind* const kind = follower;
        previous_ = kind->index;
        for (const saved_component& earlier : out_.components_of(saved)) {
            if (earlier.kind == kind && earlier.ordinal == ordinal) return nullptr;
        }
        if (++saved.count > most_components) return nullptr;
        saved_component& part = out_.components.emplace_back(saved_component{.kind = kind, .ordinal = ordinal});
        const char* const last = kind->type->predict(c_, p, out_.renew(part));
        if (last == nullptr) return nullptr;
        part.json = out_.arena.copy({p, static_cast<std::size_t>(last - p)});
        return c_.close(last, '}');
    }

    /// Everything up to a component's data, with any white space.
    KEEPSAKE_NOINLINE const char* opening(const char* p, const component_kind*& kind, std::uint32_t& ordinal) {
        std::string_view text;
        p = past_key(c_, p, text);
        kind = p != nullptr ? reading_.registry->kind_of(text, ordinal) : nullptr;
        if (kind == nullptr) return nullptr;
        p = c_.open(p, '{') ? past_key(c_, c_.past_space(p + 1), text) : nullptr;
        p = p != nullptr && text == "module" ? predict_text(c_, p, text) : nullptr;
        p = p != nullptr && text == kind->module ? c_.past(p, ',') : nullptr;
        if (p != nullptr) p = past_key(c_, p, text);
        return p != nullptr && text == "data" ? p : nullptr;
    }

    predictor& c_;
    const scene_reading& reading_;
    staged_scene& out_;
    /// The kind that last came after each kind and, at the end, first in an object.
    std::vector<const component_kind*> followers_;
    std::size_t previous_ = 0;
};

inline const char* predict_free_form(predictor& c, const char* p, saved_objects& out) {
    const scene_reading* const reading = start_reading(out, c.options);
    return reading != nullptr ? objects_predictor(c, *reading).run(p) : nullptr;
}

inline const char* predict_free_form(predictor& c, const char* start, spawned_objects& out) {
    return predict_items(c, start, '{', [&](const char* p) -> const char* {
        std::string_view text;
        p = past_key(c, p, text);
        if (p == nullptr || (!out.prefabs.empty() && text <= out.prefabs.back().first)) return nullptr;
        const std::string_view id = out.arena.copy(text);
        p = predict_text(c, p, text);
        if (p != nullptr) out.prefabs.emplace_back(id, out.arena.copy(text));
        return p;
    });
}

}  // namespace keepsake::detail
