#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <keepsake/detail/scene/unpack.hpp>
#include <keepsake/json/read.hpp>
#include <keepsake/json/write.hpp>

namespace keepsake::detail {

/// The predicted pass over `saveables`. It takes ids in ascending order and components of known kinds, with their own
/// `module` ahead of `data`, and leaves all else to the reader.
class objects_predictor {
public:
    objects_predictor(predictor& c, const scene_reading& reading)
        : c_(c), reading_(reading), out_(*reading.staged), followers_(reading.registry->kinds().size() + 1) {}

    const char* run(const char* start) {
        out_.reserve(reading_.registry->size());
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
        if (++saved.count > most_components || kind->type->table->operations.has_links) return nullptr;
        saved_component& part = out_.components.emplace_back(saved_component{.kind = kind, .ordinal = ordinal});
        const char* const last = kind->type->predict(c_, p, out_.renew(part, c_.options.context));
        if (last == nullptr) return nullptr;
        part.data = out_.arena.copy({p, static_cast<std::size_t>(last - p)});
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

/// The value of a component's `data`.
struct component_data {
    staged_scene* staged = nullptr;
    saved_component* part = nullptr;
    const std::string* allow = nullptr;
};
template <> inline constexpr bool is_free_form<component_data> = true;

/// The text of the value from `start` to where the reader is. One that a migration has opened is written to `room`.
inline bool text_since(reader& r, const place& start, std::string& room, std::string_view& json) {
    if (start.in->is_text) {
        const auto& text = static_cast<const text_source&>(*start.in);
        return json = {text.text_at(start.at), text.text_at(r.at.at)}, true;
    }
    value data;
    place at = start;
    const json_style style = r.options.caller.style;
    if (!at.in->read_level(at, data)) return false;
    return r.absorb(start, to_json_into(room, data, {.dialect = style.dialect, .limits = r.options.limits})) &&
           (json = room, true);
}

inline bool read_free_form(reader& r, component_data& out) {
    saved_component& part = *out.part;
    part.data = {};
    const place start = r.at;
    std::string room;
    std::string_view json;
    if (!r.skip_value() || !text_since(r, start, room, json)) return false;
    part.data = out.staged->arena.copy(json);
    // Data that needs other options than this read's is parsed later.
    if (part.kind == nullptr || !out.allow->empty()) return true;
    const place after = std::exchange(r.at, start);
    return parse_now(r, *out.staged, part) && (r.at = after, true);
}

/// Takes strings under ascending keys, as a scene writes them.
inline bool read_sorted_prefabs(reader& r, spawned_objects& out) {
    return r.peek() == token::object && r.each_item([&](const items& all) {
        std::string_view text;
        if (r.text_at(all.key, text) != token::string || (!out.prefabs.empty() && text <= out.prefabs.back().first) ||
            text.starts_with('$'))
            return false;
        const std::string_view id = out.arena.copy(text);
        return r.take(r.at, text) == token::string && (out.prefabs.emplace_back(id, out.arena.copy(text)), true);
    });
}

inline bool read_free_form(reader& r, spawned_objects& out) {
    const place start = r.at;
    out.prefabs.clear();
    if (read_sorted_prefabs(r, out)) return true;
    r.at = start;
    std::map<std::string, std::string> prefabs;
    if (!r.read(*table_of<decltype(prefabs), read_operations>, &prefabs)) return false;
    out.prefabs.clear();
    for (const auto& [id, prefab] : prefabs) out.prefabs.emplace_back(out.arena.copy(id), out.arena.copy(prefab));
    return true;
}

struct component_entry {
    std::string module{};
    std::string allow{};
    component_data data{};
};

/// A whole body, read and not yet applied.
struct scene_body {
    saved_objects saveables{};
    spawned_objects spawned{};
    std::vector<std::string> destroyed{};
};

}  // namespace keepsake::detail

template <> struct keepsake::describe<keepsake::detail::component_entry> {
    static constexpr auto value = record(field<&detail::component_entry::data>.required());
};

// Without `required`, any other save would pass for an empty scene.
template <> struct keepsake::describe<keepsake::detail::scene_body> {
    static constexpr auto value = record(field<&detail::scene_body::saveables>.required());
};

namespace keepsake::detail {

/// Reads `saveables` in any valid form. Where a key is repeated the last one wins, as everywhere.
class objects_reader {
public:
    objects_reader(reader& r, const scene_reading& reading) : r_(r), reading_(reading), out_(*reading.staged) {}

    bool run() {
        if (!each_member([&](const place& key, std::string_view id) { return object(key, id); })) return false;
        std::sort(out_.objects.begin(), out_.objects.end(), [](const auto& a, const auto& b) { return a.id < b.id; });
        return true;
    }

private:
    /// Salvage leaves out a member that does not fit.
    template <class Member> bool each_member(Member member) {
        if (r_.peek() != token::object) return r_.mismatch("an object");
        return r_.each_item([&](const items& all) {
            const place start = r_.at;
            std::string_view name;
            return r_.text_at(all.key, name) == token::string &&
                   (member(all.key, out_.arena.copy(name)) || r_.drop(start, false));
        });
    }

    bool object(const place& key, std::string_view id) {
        if (id.empty()) return r_.reject(key, errc::invalid_name, "an id that is not empty");
        reading_.id = id;
        saved_object saved{.id = id, .first = out_.components.size()};
        std::map<std::string_view, std::size_t> keys;
        if (!each_member([&](const place& at, std::string_view name) { return component(at, name, keys); }))
            return false;
        saved.count = out_.components.size() - saved.first;
        const auto [place, is_new] = ids_.emplace(id, out_.objects.size());
        if (is_new) {
            out_.objects.push_back(saved);
        } else if (r_.repeated_key(key)) {
            out_.objects[place->second] = saved;
        } else {
            return false;
        }
        return true;
    }

    bool component(const place& key, std::string_view name, std::map<std::string_view, std::size_t>& keys) {
        saved_component& part = out_.components.emplace_back();
        part.kind = reading_.registry->kind_of(name, part.ordinal);
        component_entry entry;
        entry.data = {&out_, &part, &entry.allow};
        bool read = r_.read(*table_of<component_entry, read_operations>, &entry);
        if (read && !part.data.empty()) {
            if (part.kind == nullptr || entry.module != part.kind->module || !entry.allow.empty())
                label(part, name, entry);
            const auto [place, is_new] = keys.emplace(name, out_.components.size() - 1);
            if (is_new) return true;
            read = r_.repeated_key(key);
            if (read) std::swap(part, out_.components[place->second]);
        }
        out_.discard(part);
        out_.components.pop_back();
        return read;
    }

    void label(saved_component& part, std::string_view key, const component_entry& entry) {
        part.label = out_.add_label(key, out_.arena.copy(entry.module));
        part.needs = allowance_named(entry.allow);
    }

    reader& r_;
    const scene_reading& reading_;
    staged_scene& out_;
    std::unordered_map<std::string_view, std::size_t> ids_;
};

inline bool read_free_form(reader& r, saved_objects& out) {
    const scene_reading* const reading = start_reading(out, r.options);
    if (reading == nullptr)
        return r.fail(r.at, make_diagnostic(errc::missing_context, "only a scene can read its body"));
    if (bin::data_source* const source = r.at.in->as_binary()) {
        const place start = r.at;
        const findings::mark before = r.notes.now();
        if (objects_unpacker(r, *source, *reading).run()) return true;
        if (r.notes.failure) return false;
        r.at = start;
        r.notes.go_back(before);
        start_reading(out, r.options);
    }
    return objects_reader(r, *reading).run();
}

}  // namespace keepsake::detail
