#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <keepsake/detail/scene/walk.hpp>
#include <keepsake/json/write.hpp>

namespace keepsake::detail {

template <> inline constexpr bool is_free_form<scene_view> = true;

/// Writes a scene's body as JSON.
class body_writer {
public:
    body_writer(writer& w, char* p, const scene_registry& registry, std::size_t depth)
        : w_(w), p_(p), depth_(depth), sharing_(registry.unloaded) {
        w_.sharing = &sharing_;
    }
    body_writer(const body_writer&) = delete;
    body_writer& operator=(const body_writer&) = delete;
    ~body_writer() { w_.sharing = nullptr; }

    char* write(const scene_view& view) {
        if (!w_.may_open(p_, depth_ + 1)) return p_;
        p_ = put(p_, R"({"saveables":{)");
        const std::size_t start = w_.offset(p_);
        const spawned_list spawned = scene_walk(view, *this, sharing_).run();
        char* const p = write_spawned(close_items(w_, p_, w_.offset(p_) != start, '}'), spawned);
        return put(w_.room(write_destroyed(p, view.registry->destroyed)), "}");
    }

    // For the walk.

    [[nodiscard]] bool failed() const { return w_.failed(); }
    void fail(const error& why) { w_.fail(p_, why); }

    void open_object(std::string_view id) {
        object_start_ = w_.offset(p_);
        p_ = put(w_.room(write_string(w_, w_.room(p_), id)), ":");
        if (w_.may_open(p_, depth_ + 2)) p_ = put(p_, "{");
    }
    void close_object() { p_ = put(w_.room(close_items(w_, p_, p_[-1] == ',', '}')), ","); }
    void drop_object() { p_ = w_.at(object_start_); }

    void add(const live_component& part) {
        if (!w_.may_open(p_, depth_ + 3)) return;
        char* const p = part.ordinal == 0 ? w_.append(p_, part.kind->opening)
                                          : open_component(component_key(*part.kind, part.ordinal), part.kind->module);
        p_ = put(w_.room(part.target.access->write(w_, p, part.target.address, depth_ + data_depth)), "},");
    }

    void add(kept_component& part, allowance needs) {
        p_ = open_component(part.key, part.module, needs);
        if (w_.absorb(p_, part.make_json(w_.options.limits)) && w_.may_open(p_, depth_ + 3 + part.nesting()))
            p_ = put(append_kept(part.json()), "},");
    }

private:
    /// It goes as it is, but for the escapes of bytes, which only the native dialect has.
    char* append_kept(std::string_view json) {
        const auto may_escape_bytes = [](std::string_view text) {
            return text.find("\\ud") != std::string_view::npos || text.find("\\uD") != std::string_view::npos;
        };
        if (keeps_bytes(w_.options) || !may_escape_bytes(json)) return w_.append(p_, json);
        char* p = p_;
        std::string scratch;
        for (json_cursor cursor(json); !cursor.at_end();) {
            const std::string_view token = cursor.next();
            std::string_view text;
            if (may_escape_bytes(token)) parse_string(token.data(), token.data() + token.size(), scratch, text);
            p = is_utf8(text) ? w_.append(p, token) : w_.room(write_string(w_, w_.room(p), text));
        }
        return p;
    }

    char* open_component(std::string_view key, std::string_view module, allowance needs = allowance::none) {
        char* p = put(w_.room(write_string(w_, w_.room(p_), key)), R"(:{"module":)");
        p = w_.room(write_string(w_, p, module));
        if (needs != allowance::none) {
            p = w_.room(write_string(w_, put(p, R"(,"allow":)"), allowance_names[static_cast<std::size_t>(needs)]));
        }
        return put(p, R"(,"data":)");
    }

    char* write_spawned(char* p, const spawned_list& spawned) {
        if (spawned.empty()) return p;
        p = put(w_.room(p), R"(,"spawned":{)");
        for (const auto& [id, prefab] : spawned) {
            p = put(w_.room(write_string(w_, w_.room(p), id)), ":");
            p = put(w_.room(write_string(w_, p, prefab)), ",");
        }
        return close_items(w_, p, true, '}');
    }

    char* write_destroyed(char* p, const id_set& destroyed) {
        if (destroyed.empty()) return p;
        p = put(w_.room(p), R"(,"destroyed":[)");
        for (const std::string& id : destroyed) p = put(w_.room(write_string(w_, w_.room(p), id)), ",");
        return close_items(w_, p, true, ']');
    }

    writer& w_;
    char* p_;
    std::size_t depth_;
    std::size_t object_start_ = 0;
    sharing_table sharing_;
};

inline char* write_free_form(writer& w, char* p, const scene_view& view, std::size_t depth) {
    return body_writer(w, p, *view.registry, depth).write(view);
}

}  // namespace keepsake::detail
