#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/binary/source.hpp>
#include <keepsake/detail/scene/component_data.hpp>

namespace keepsake::detail {

/// Reads `saveables` from binary data that is laid out as a scene writes it. A component whose schema has not changed
/// goes to its generated code, and any other to the reader. It gives up at anything unusual, with no error,
/// and has one only from a component.
class objects_unpacker {
public:
    objects_unpacker(reader& r, bin::data_source& source, const scene_reading& reading)
        : r_(r), source_(source), in_(source.data()), reading_(reading), out_(*reading.staged), start_(r.at) {}

    bool run() {
        if (!has_layout(source_.value_type_at(start_)) || r_.depth + 3 > r_.options.limits.max_depth) return false;
        // The staged scene owns its data.
        const std::size_t offset = in_.offset(source_.bytes_at(start_));
        in_.move_to(out_.arena.copy(in_.bytes), offset);
        fast_.end = in_.end;
        fast_.unclaimed = in_.bytes.size();
        std::size_t count = 0;
        const char* p = fast_.length(in_.data, 3, count);
        out_.reserve(count);
        r_.depth += 3;
        for (; count != 0 && p != nullptr; --count) p = object(p);
        r_.depth -= 3;
        return p != nullptr && (r_.at = source_.past(in_source(p), start_.view), true);
    }

private:
    struct known_key {
        component_label label{};
        const component_kind* kind = nullptr;
        std::uint32_t ordinal = 0;
        /// The number of objects so far, when one last had it.
        std::size_t last_object = 0;
    };
    struct known_entry {
        const bin::node* data = nullptr;
        std::string_view module{};
        bool has_allow = false;
        /// Null if the data is JSON.
        const data_schema* schema = nullptr;
        /// What follows is for this key.
        const known_key* key = nullptr;
        const component_label* label = nullptr;
        const bin::unpack_operations* generated = nullptr;
    };

    bool has_layout(const bin::node* objects) {
        const auto is_map = [](const bin::node& type) {
            return type.kind == bin::form::map && type.detail == bin::map_object;
        };
        if (objects == nullptr || !is_map(*objects) || in_.part(*objects, 0).kind != bin::form::string) return false;
        const bin::node& components = in_.part(*objects, 1);
        if (!is_map(components)) return false;
        const bin::node& keys = in_.part(components, 0);
        variant_ = &in_.part(components, 1);
        if (keys.kind != bin::form::enumeration || keys.detail != static_cast<std::uint64_t>(bin::form::u16) ||
            variant_->label != "module")
            return false;
        std::set<std::string_view> names;
        for (std::size_t i = 0; i != keys.count(); ++i) {
            if (keys.numbers[i] != i || !names.insert(keys.names[i].text).second) return false;
            known_key& key = keys_.emplace_back(known_key{{out_.arena.copy(keys.names[i].text), {}}});
            key.kind = reading_.registry->kind_of(key.label.key, key.ordinal);
        }
        entries_.resize(variant_->count());
        return true;
    }

    [[nodiscard]] const char* in_source(const char* p) const { return source_.data().bytes.data() + in_.offset(p); }

    const char* object(const char* p) {
        std::string_view id;
        std::uint64_t count = 0;
        p = bin::take_run(p, in_.end, id);
        if (p != nullptr) p = bin::take_count(p, in_.end, count);
        if (p == nullptr || count > keys_.size() || id <= (out_.objects.empty() ? "" : out_.objects.back().id))
            return nullptr;
        reading_.id = id;
        out_.objects.push_back({.id = id, .first = out_.components.size(), .count = static_cast<std::size_t>(count)});
        for (; count != 0 && p != nullptr; --count) p = component(p);
        return p;
    }

    KEEPSAKE_INLINE const char* component(const char* p) {
        std::uint16_t number = 0;
        std::uint64_t index = 0;
        if (in_.end - p < 2) return nullptr;
        bin::copy_number<2>(&number, p);
        p = bin::take_count(p + 2, in_.end, index);
        if (p == nullptr || number >= keys_.size() || index >= entries_.size()) return nullptr;
        known_key& key = keys_[number];
        known_entry& entry = entries_[static_cast<std::size_t>(index)];
        if (std::exchange(key.last_object, out_.objects.size()) == out_.objects.size()) return nullptr;
        if (entry.key != &key && !prepare(entry, static_cast<std::size_t>(index), key)) return nullptr;
        saved_component& part = out_.components.emplace_back(
            saved_component{.kind = key.kind, .label = entry.label, .schema = entry.schema, .ordinal = key.ordinal});
        const char* const last = entry.generated != nullptr
                                     ? entry.generated->read(fast_, p, out_.renew(part, r_.options.context), r_.depth)
                                     : nullptr;
        if (last == nullptr) return read_other(p, entry, part);
        return part.data = {p, last}, last;
    }

    KEEPSAKE_NOINLINE bool prepare(known_entry& entry, std::size_t index, const known_key& key) {
        if (entry.data == nullptr) {
            if (!take_apart(entry, in_.part(*variant_, index))) return false;
            entry.module = out_.arena.copy(variant_->names[index].text);
        }
        const bool is_usual = key.kind != nullptr && entry.module == key.kind->module && !entry.has_allow;
        entry.key = &key;
        entry.generated = nullptr;
        if (is_usual && !key.kind->type->has_pointers && key.kind->has_code_for(entry.schema))
            entry.generated = &key.kind->type->code().reads->fast.steps[0].reads->operations;
        if (is_usual) return entry.label = nullptr, true;
        const auto [known, is_new] = labels_.try_emplace({&key, index});
        if (is_new) known->second = out_.add_label(key.label.key, entry.module);
        entry.label = known->second;
        return true;
    }

    /// Gives the data a schema of its own, as it may be kept.
    bool take_apart(known_entry& entry, const bin::node& record) {
        entry.has_allow = record.count() == 2;
        if (record.kind != bin::form::record || record.detail != 0 || record.count() - 1 > 1 ||
            record.names.back().text != "data" ||
            (entry.has_allow && (record.names[0].text != "allow" || in_.part(record, 0).kind != bin::form::string)))
            return false;
        entry.data = &in_.part(record, record.count() - 1);
        if (entry.data->kind == bin::form::json) return true;
        const data_schema*& known = schemas_[entry.data];
        if (known == nullptr) {
            bin::composed_schema alone;
            known = out_.add_schema(alone.header(alone.add(in_, *entry.data)));
            copied_ += known->header().size();
        }
        entry.schema = known;
        // A scene's own schemas share nothing.
        return copied_ <= 8 * in_.header().size();
    }

    KEEPSAKE_NOINLINE const char* read_other(const char* p, const known_entry& entry, saved_component& part) {
        out_.discard(part);
        std::string_view text;
        // An alternative with no name has its tag in the data.
        if (part.label != nullptr && part.label->module.empty()) p = bin::take_run(p, in_.end, text);
        if (p == nullptr || !text.empty()) return nullptr;
        if (entry.has_allow) p = bin::take_run(p, in_.end, text);
        // What is kept may later be shown as JSON, so all of it is checked and weighed.
        if (p == nullptr || !source_.is_sound()) return nullptr;
        bin::walker by(in_, fast_.max_depth, false);
        const char* const last = by.pass(*entry.data, p, r_.depth);
        if (last == nullptr || by.largest_id > static_cast<std::size_t>(last - p)) return nullptr;
        part.data = {p, last};
        if (entry.schema == nullptr) bin::take_run(p, last, part.data);
        part.needs = allowance_named(text);
        if (part.kind == nullptr || !text.empty()) return last;
        std::uint64_t after = 0;
        r_.at = source_.value_at(in_source(p), *entry.data, start_.view, after);
        return parse_now(r_, out_, part) ? last : nullptr;
    }

    reader& r_;
    bin::data_source& source_;
    /// Over the staged scene's copy of the bytes.
    bin::body in_;
    const scene_reading& reading_;
    staged_scene& out_;
    place start_;
    bin::unpacker fast_{nullptr, 0, r_.options.limits.max_depth, r_.options};
    const bin::node* variant_ = nullptr;
    std::vector<known_key> keys_;
    std::vector<known_entry> entries_;
    std::map<const bin::node*, const data_schema*> schemas_;
    std::map<std::pair<const known_key*, std::size_t>, const component_label*> labels_;
    std::size_t copied_ = 0;
};

}  // namespace keepsake::detail
