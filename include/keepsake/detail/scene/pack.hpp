#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <keepsake/detail/binary/generated.hpp>
#include <keepsake/detail/binary/pack_open.hpp>
#include <keepsake/detail/scene/walk.hpp>

namespace keepsake::detail {

/// The schema of a scene's body, which grows as its components are met. docs/spec/binary.md has the layout.
class body_schema {
public:
    /// Each gives a number for the data. A load would refuse the whole if it `is_full`.
    std::size_t key_number(std::string_view key) {
        const auto known = key_numbers_.find(key);
        if (known != key_numbers_.end()) return known->second;
        longest_name_ = (std::max)(longest_name_, key.size());
        keys_.items.push_back({key_numbers_.emplace(key, keys_.items.size()).first->first, keys_.items.size()});
        return keys_.items.size() - 1;
    }

    /// `schema` is null for JSON.
    std::size_t entry_number(std::string_view module, bool has_allow, const data_schema* schema) {
        const std::size_t data = schema != nullptr ? type_of(*schema) : number_of(bin::form::json);
        const auto known = entry_numbers_.find(std::tuple(data, has_allow, module));
        if (known != entry_numbers_.end()) return known->second;
        longest_name_ = (std::max)(longest_name_, module.size());
        bin::definition entry{bin::form::record};
        if (has_allow) entry.items.push_back({"allow", number_of(bin::form::string)});
        entry.items.push_back({"data", data});
        const auto added = entry_numbers_.emplace(std::tuple(data, has_allow, module), entries_.items.size()).first;
        entries_.items.push_back({std::get<2>(added->first), all_.add(entry)});
        return added->second;
    }

    static constexpr std::size_t most_name_bytes = 255;

    [[nodiscard]] bool is_full() const {
        return (std::max)(keys_.items.size(), entries_.items.size()) > bin::most_items ||
               longest_name_ > most_name_bytes;
    }

    std::string header(bool has_spawned, bool has_destroyed) {
        const std::size_t text = number_of(bin::form::string);
        const auto map = [&](std::size_t key, std::size_t mapped) {
            return all_.add({bin::form::map, bin::map_object, {}, {{"key", key}, {"value", mapped}}});
        };
        const std::size_t keys = all_.add(keys_);
        bin::definition root{bin::form::record, 0, {}, {{"saveables", map(text, map(keys, all_.add(entries_)))}}};
        if (has_spawned) root.items.push_back({"spawned", map(text, text)});
        if (has_destroyed) root.items.push_back({"destroyed", all_.add({bin::form::list, 0, {}, {{"", text}}})});
        return all_.header(all_.add(root));
    }

private:
    static std::size_t number_of(bin::form built_in) { return static_cast<std::size_t>(built_in); }

    std::size_t type_of(const data_schema& schema) {
        const auto [met, is_new] = met_.try_emplace(&schema);
        if (!is_new) return met->second.second;
        const auto [known, is_new_header] = types_.try_emplace(schema.header());
        if (is_new_header) known->second = all_.add(schema.types(), *schema.types().root);
        met->second = {schema.shared_from_this(), known->second};
        return known->second;
    }

    /// Each use of a name counts towards what the data stands for.
    std::size_t longest_name_ = 0;
    bin::composed_schema all_;
    bin::definition keys_{bin::form::enumeration, number_of(bin::form::u16)};
    bin::definition entries_{bin::form::variant, 0, "module"};
    std::map<std::string, std::size_t, std::less<>> key_numbers_;
    std::map<std::tuple<std::size_t, bool, std::string>, std::size_t, std::less<>> entry_numbers_;
    /// The number of each schema's root, by its header and by its address. It is held, as kept data may be dropped.
    std::map<std::string_view, std::size_t> types_;
    std::map<const data_schema*, std::pair<std::shared_ptr<const data_schema>, std::size_t>> met_;
};

/// Writes a scene's body as binary. The schema is known last, and is then put in front.
class body_packer {
public:
    body_packer(std::string& out, const scene_registry& registry, const write_options& options)
        : w_(out, options), p_(out.data()), registry_(registry), sharing_(registry.unloaded) {
        w_.sharing = &sharing_;
    }

    /// Nothing if only JSON can hold the scene.
    std::optional<result<void>> write(const scene_view& view) {
        if (w_.max_depth < data_depth || is_beyond_binary(view)) return std::nullopt;
        const spawned_list spawned = scene_walk(view, *this, sharing_).run();
        // A capture function may have brought in such data meanwhile, and only the walk counts the names.
        if (needs_json_ || schema_.is_full()) return std::nullopt;
        // The path of a failure is found by the counts.
        if (is_open_ && components_ >= 128) close_object();
        if (!spawned.empty()) add_count(spawned.size());
        for (const auto& [id, prefab] : spawned) add_run(id), add_run(prefab);
        if (!registry_.destroyed.empty()) add_count(registry_.destroyed.size());
        for (const std::string& id : registry_.destroyed) add_run(id);
        std::string start = schema_.header(!spawned.empty(), !registry_.destroyed.empty());
        bin::append_count(start, objects_);
        return w_.finish(w_.replace(p_, {{0, 0, std::move(start)}}));
    }

    // For the walk.

    [[nodiscard]] bool failed() const { return p_ == nullptr; }

    /// The error is about the object that is open, or else about all of them.
    void fail(const error& why) {
        p_ = w_.fail(is_open_ ? w_.at(count_at_) : w_.at(0), is_open_ ? 2 : 1, why);
        is_open_ = false;
    }

    void open_object(std::string_view id) {
        object_start_ = w_.offset(p_);
        ++objects_;
        add_run(id);
        if (p_ != nullptr) count_at_ = w_.offset(p_);
        // Until it is closed, so that the path of a failure can be found.
        add_count(127);
        components_ = 0;
        is_open_ = true;
    }

    void close_object() {
        is_open_ = false;
        if (components_ < 128) return void(*w_.at(count_at_) = static_cast<char>(components_));
        std::string count;
        bin::append_count(count, components_);
        p_ = w_.replace(p_, {{count_at_, 1, std::move(count)}});
    }

    void drop_object() { --objects_, is_open_ = false, p_ = w_.at(object_start_); }

    void add(const live_component& part) {
        const component_kind& kind = *part.kind;
        const known_kind known = know(kind);
        const std::size_t start = w_.offset(p_);
        const std::size_t key = part.ordinal == 0 ? known.key : schema_.key_number(component_key(kind, part.ordinal));
        const component_target target{part.target.address, part.target.access};
        open_component(key, known.entry);
        if (p_ == nullptr) return;
        if (known.pack != nullptr && target.access->pack != nullptr) {
            p_ = target.access->pack(w_, p_, target.address, data_depth, known.pack);
        } else if (!w_.as_json(p_, data_depth, target.access->write, target.address)) {
            p_ = nullptr;
        } else if (encoded_.clear(); encode(*known.schema)) {
            p_ = w_.copy(p_, encoded_.data(), encoded_.size());
        } else {
            --components_;
            p_ = w_.at(start);
            open_component(key, schema_.entry_number(kind.module, false, nullptr));
            add_run(w_.text);
        }
    }

    void add(kept_component& part, allowance needs) {
        std::uint32_t ordinal = 0;
        if (const component_kind* const kind =
                part.schema() == nullptr ? registry_.kind_of(part.key, ordinal) : nullptr)
            part.try_bytes(schema_of(*kind), w_.options.limits);
        const data_schema* const schema = part.schema();
        if (schema == nullptr && !part.is_strict()) return needs_json_ = true, void(p_ = nullptr);
        open_component(schema_.key_number(part.key),
                       schema_.entry_number(part.module, needs != allowance::none, schema));
        // An alternative with no name has its tag in the data.
        if (part.module.empty()) add_run({});
        if (needs != allowance::none) add_run(allowance_names[static_cast<std::size_t>(needs)]);
        if (p_ == nullptr) return;
        if (!is_within_depth(part)) return void(p_ = w_.fail(p_, data_depth, depth_error(w_.max_depth)));
        p_ = schema != nullptr ? w_.copy(p_, part.bytes().data(), part.bytes().size()) : w_.run(p_, part.json());
    }

private:
    struct known_kind {
        std::size_t key = no_index;
        std::size_t entry = 0;
        /// Null unless it has generated code.
        bin::pack_function pack = nullptr;
        const data_schema* schema = nullptr;
    };

    /// Whether a name is too long for a schema, or kept JSON has a bare NaN. This is asked ahead of the walk, so that
    /// no capture function runs for a body that is thrown away.
    static bool is_beyond_binary(const scene_view& view) {
        const auto is_long = [](std::string_view key, std::string_view module) {
            return (std::max)(key.size(), module.size()) > body_schema::most_name_bytes;
        };
        for (auto& [id, object] : view.registry->kept) {
            for (kept_component& part : object.components) {
                if (is_long(part.key, part.module) || (part.schema() == nullptr && !part.is_strict())) return true;
            }
        }
        const auto may_be_long = [&](const auto& entry) {
            const component_kind& kind = entry.second;
            // An ordinal adds up to 11 bytes.
            return is_long(kind.name, kind.module) || kind.name.size() + 11 > body_schema::most_name_bytes;
        };
        if (!view.live || std::ranges::none_of(view.registry->kinds(), may_be_long)) return false;
        for (const auto& object : view.registry->order) {
            if (object->registry == nullptr) continue;
            for (const live_component& part : object->components) {
                if (is_long(component_key(*part.kind, part.ordinal), part.kind->module)) return true;
            }
        }
        return false;
    }

    KEEPSAKE_INLINE const known_kind& know(const component_kind& kind) {
        if (kind.index >= kinds_.size()) kinds_.resize(kind.index + 1);
        known_kind& known = kinds_[kind.index];
        if (known.key == no_index) [[unlikely]] {
            const data_type& type = *kind.type;
            const bool has_code =
                type.code != nullptr && (!type.is_open || bin::all_have_code({*type.facts, w_.options.context}));
            const data_schema& schema = schema_of(kind);
            known = {schema_.key_number(kind.name), schema_.entry_number(kind.module, false, &schema),
                     has_code ? type.code().writes->pack : nullptr, &schema};
        }
        return known;
    }

    const data_schema& schema_of(const component_kind& kind) {
        if (!kind.type->is_open) return kind.schema();
        std::shared_ptr<const data_schema>& made = open_schemas_[&kind];
        if (!made) made = std::make_shared<data_schema>(bin::make_header(*kind.type->facts, w_.options.context));
        return *made;
    }

    void add_count(std::size_t count) { p_ = p_ != nullptr ? w_.count(p_, count) : nullptr; }
    void add_run(std::string_view text) { p_ = p_ != nullptr ? w_.run(p_, text) : nullptr; }

    KEEPSAKE_INLINE void open_component(std::size_t key, std::size_t entry) {
        ++components_;
        p_ = w_.room(p_, bin::longest_count);
        if (p_ == nullptr) return;
        const auto number = static_cast<std::uint16_t>(key);
        bin::copy_number<2>(p_, &number);
        p_ = bin::put_count(p_ + 2, entry);
    }

    bool encode(const data_schema& schema) {
        bin::encoder from(schema.types(), w_.text, encoded_);
        return from.run() && from.overfull.empty();
    }

    /// It may have been loaded under another limit.
    [[nodiscard]] bool is_within_depth(const kept_component& part) const {
        if (part.schema() == nullptr) return data_depth + part.nesting() <= w_.max_depth;
        const bin::body in = part.schema()->with(part.bytes());
        return bin::walker(in, w_.max_depth, true).pass(*in.root, in.data, data_depth) != nullptr;
    }

    bin::packer w_;
    char* p_;
    const scene_registry& registry_;
    sharing_table sharing_;
    body_schema schema_;
    /// By their index.
    std::vector<known_kind> kinds_;
    /// With the classes that are registered for this write.
    std::map<const component_kind*, std::shared_ptr<const data_schema>> open_schemas_;
    std::string encoded_;
    std::size_t objects_ = 0;
    /// Of the object that is open.
    std::size_t object_start_ = 0, count_at_ = 0, components_ = 0;
    bool is_open_ = false;
    bool needs_json_ = false;
};

}  // namespace keepsake::detail
