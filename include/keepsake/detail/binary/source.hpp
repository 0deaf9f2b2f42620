#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include <keepsake/detail/binary/resolver.hpp>
#include <keepsake/detail/binary/text.hpp>
#include <keepsake/detail/json/source.hpp>
#include <keepsake/detail/json/spelling/shortest.hpp>

namespace keepsake::detail::bin {

/// Binary data, by its schema. It notices damage as it goes, and a `walker` words that once the load has failed.
///
/// A place is an offset, a type of the schema, and a role: JSON has keys and objects that take no bytes here.
class data_source final : public source {
public:
    /// `in` is open. Loads with one schema may share their `known` plans.
    data_source(body in, const limits& bounds, const fast_readers* fast, plans* known = nullptr)
        : in_(std::move(in)),
          bounds_(limits_for_text(bounds, in_.bytes.size())),
          most_weight_(name_weight * most_text(in_.bytes.size(), bounds)),
          fast_(fast),
          plans_(known) {}

    result<void> find_root(place& root) {
        std::uint64_t after = 0;
        root = value_at(in_.data, *in_.root, 0, after);
        return root.in != this && after != in_.bytes.size() ? first_damage() : result<void>();
    }

    data_source* as_binary() override { return this; }
    [[nodiscard]] const body& data() const { return in_; }
    /// Whether all of the bytes are sound, and within the limit as a `value`.
    bool is_sound() { return is_surveyed_ || survey(); }

    result<void> first_damage() override {
        if (lacked_memory_) return result<void>(no_memory_t{});
        return is_too_wordy_ ? too_wordy() : walker(in_, bounds_.max_depth, true).check_all();
    }

    [[nodiscard]] token peek(const place& at) override {
        const role part = role_of(at);
        if (part != role::value)
            return part < role::entry ? token::string : part == role::entry ? token::object : token::list;
        const node& type = type_of(at);
        if (const char* const p = bytes_at(at); type.kind == form::pointer)
            return p == in_.end || *p == holds_object ? token::fault : *p == null_pointer ? token::null : token::object;
        if (type.kind == form::map)
            return type.detail == map_parallel || is_object(in_, type) ? token::object : token::list;
        if (type.kind > form::optional) return type.kind >= form::record ? token::object : token::list;
        if (type.kind == form::bytes || type.kind == form::string) return token::string;
        if (is_integer(type.kind)) return token::number;
        std::string scratch;
        std::string_view text;
        place copy = at;
        return take_any(copy, text, scratch);
    }

    /// One byte may stand for any number of names and objects, which a `value` would hold. So once many have been
    /// taken, all are weighed.
    token take(place& at, std::string_view& text, std::string& scratch) override {
        const token kind = take_any(at, text, scratch);
        if (is_surveyed_ || kind < token::string) return kind;
        taken_ += kind == token::string ? item_weight + name_weight * text.size() : container_weight;
        return taken_ <= most_weight_ / 8 || survey() ? kind : token::fault;
    }

    advance next(items& all, place& at) override {
        const node& type = type_of(all.whole);
        const role part = role_of(all.whole);
        const char* p = bytes_at(all.whole);
        if (all.rest != nullptr) return next_kept(all, at);
        if (all.begun != 0 && at.in != this && !at.in->is_end(at)) return advance::fault;
        if (all.begun != 0) p = at.in == this ? bytes_at(at) : in_.bytes.data() + all.resume;
        const std::size_t index = all.begun++;
        if (part == role::entry || (part == role::value && type.kind == form::map && type.detail == map_parallel)) {
            if (index == 2) return end_at(p, all, at);
            all.key = name_at(p, type, index, all.whole.view);
            if (part == role::entry) return item_at(p, in_.part(type, index), all, at);
            return at = make(bytes_at(all.whole), type, index == 0 ? role::keys : role::values, all.whole.view),
                   advance::item;
        }
        if (type.kind == form::pointer) return next_in_reference(type, index, all, at);
        if (type.kind == form::record) return next_member({&type, bytes_at(all.whole)}, p, index, all, at);
        if (type.kind == form::variant) return next_in_variant(p, type, index, all, at);
        if (index == 0) p = start_items(p, type, all.count);
        if (part == role::keys && index != 0) p = pass(in_.part(type, 1), p);
        if (p == nullptr || index == all.count) return end_at(p, all, at);
        if (type.kind != form::map) return item_at(p, in_.part(type, type.kind == form::tuple ? index : 0), all, at);
        if (part == role::keys) return item_at(p, in_.part(type, 0), all, at);
        if (part == role::value && !is_object(in_, type))
            return at = make(p, type, role::entry, all.whole.view), advance::item;
        if (part == role::value) all.key = make(p, in_.part(type, 0), role::key, all.whole.view);
        return item_at(pass(in_.part(type, 0), p), in_.part(type, 1), all, at);
    }

    [[nodiscard]] bool is_key(const place& key, std::string_view name) override {
        if (role_of(key) == role::name) return in_.name(number_of(key)) == name;
        std::string scratch;
        std::string_view text;
        place copy = key;
        return take_any(copy, text, scratch) == token::string && text == name;
    }

    bool skip(place& at, std::size_t depth) override { return pass(at, depth, !is_held_); }
    bool leap(place& at) override { return pass(at, 0, false); }

    [[nodiscard]] std::size_t count_items(const place& container) override {
        const node& type = type_of(container);
        return role_of(container) == role::value && type.kind == form::record && type.detail == 0
                   ? type.count()
                   : source::count_items(container);
    }

    /// A record's keys are in the schema, so only the fields ahead of the one that is wanted need be passed.
    bool find(const place& object, std::string_view key, bool any_case, member_place& found) override {
        const record_view view = role_of(object) == role::value ? record_at(object) : record_view{};
        if (view.record == nullptr || view.record->keeps_keys()) return source::find(object, key, any_case, found);
        const std::size_t ahead = view.keys_ahead();
        std::size_t wanted = no_index;
        bool is_exact = false;
        for (std::size_t i = 0; i != ahead + view.record->count(); ++i) {
            const std::string_view name = i >= ahead                        ? view.record->names[i - ahead].text
                                          : i == 0 && view.record->has_id() ? "$id"
                                                                            : view.variant->label;
            if (name == key || (any_case && !is_exact && equal_ignoring_case(name, key)))
                wanted = i, is_exact = name == key;
        }
        items all(object);
        for (place at = object; wanted != no_index && next(all, at) == advance::item;) {
            if (all.begun > wanted) return found = {all.key, at}, true;
            if (!at.in->leap(at)) break;
        }
        return false;
    }

    /// The plans are this load's, so a slice that has outlived it takes the general path.
    direct read_direct(reader& r, const read_table& type, void* out) override {
        if (&r.input != origin_ || role_of(r.at) != role::value) return direct::declined;
        if (const plan& whole = known_plans().of(type_of(r.at), type); whole.how == plan::way::none && !whole.fits)
            return direct::declined;
        const place start = r.at;
        const char* const last =
            resolver<data_source>(r, *this, in_, known_plans()).run(type_of(start), bytes_at(start), type, out);
        r.at = last != nullptr ? past(last, start.view) : start;
        return last != nullptr ? direct::done : direct::failed;
    }

    /// A schema costs as much to write and to match as some kilobytes do as text.
    std::optional<result<void>> write_like(const next_version& made, std::uint64_t size, write_options& how,
                                           opened_source& written) override {
        const auto write = size >= 2048 ? known_plans().writer_of(made.id) : nullptr;
        how.limits = bounds_;
        if (write == nullptr || how.dialect != dialect::native || how.enums == enum_style::numbers) return std::nullopt;
        std::string bytes;
        result<void> said = write(bytes, made.object, how);
        if (!said) return said;
        body in(bytes);
        if (result<void> opened = in.open(); !opened) return opened;
        in.most_id = ~std::uint64_t{};
        const auto data = std::make_shared<data_source>(in, bounds_, fast_);
        data->origin_ = origin_;
        data->in_.move_to(data->copy_ = std::move(bytes), in.header().size());
        written.owner = data;
        result<void> opened = data->find_root(written.root);
        return opened ? said : opened;
    }

    bool read_level(place& at, value& out) override { return read_level_in(*this, at, out); }

    bool slice(place& at, value& out) override {
        if (!is_held_ && !hold()) return false;
        if (at.in != this) return at.in->slice(at, out);
        out = value(unread(at));
        return leap(at);
    }

    [[nodiscard]] bool is_end(const place& at) override { return bytes_at(at) == in_.end; }
    [[nodiscard]] position locate(const place& at) override {
        return {bytes_at(at), static_cast<std::uint32_t>(at.at >> 32U)};
    }

    /// The key of a field whose value starts at `p`.
    [[nodiscard]] place name_at(const char* p, const node& type, std::size_t index, std::size_t view) {
        return make(p, in_.number_of(type.names[index]), role::name, view);
    }
    /// A value that is no optional and no JSON text.
    [[nodiscard]] place place_of(const char* p, const node& type, std::size_t view) {
        return make(p, type, role::value, view);
    }
    /// The place of what JSON would show: what an optional or a pointer holds, or the root of a text, which ends at
    /// `after`. One of these that is empty or damaged stays as it is.
    place value_at(const char* p, const node& declared, std::size_t view, std::uint64_t& after) {
        const node* type = &declared;
        while ((type->kind == form::optional || type->kind == form::pointer) && type->count() != 0 && p != in_.end &&
               *p == 1)
            type = &in_.part(*type, 0), ++p;
        if (variant_content held; type->kind == form::variant) {
            const char* const content = in_.take_alternative(*type, p, held);
            if (content != nullptr && !held.has_tag) type = held.type, p = content;
        }
        std::string_view json;
        const char* const last = type->kind == form::json ? take_run(p, in_.end, json) : nullptr;
        text_source* const text = last != nullptr ? text_of(json) : nullptr;
        if (text == nullptr) return make(p, *type, role::value, view);
        after = in_.offset(last);
        return {text, 0, view};
    }

    [[nodiscard]] const char* bytes_at(const place& at) const { return in_.bytes.data() + (at.at & 0xFFFFFFFFU); }
    [[nodiscard]] place past(const char* p, std::size_t view) { return {this, in_.offset(p), view}; }
    /// Null unless a value of the schema stands there.
    [[nodiscard]] const node* value_type_at(const place& at) const {
        return role_of(at) == role::value ? &type_of(at) : nullptr;
    }

private:
    /// Those before `entry` are strings. A `name` has the number of a name in place of a type's. An `id` is that of a
    /// record or a pointer.
    enum class role : std::uint8_t { value, name, label, tag, id_key, id, key, entry, keys, values };

    /// An object whose keys are those of a record: its id, the label of its variant, and its fields.
    struct record_view {
        const node* record;
        const char* start;
        const node* variant = nullptr;

        [[nodiscard]] std::size_t keys_ahead() const {
            return (record->has_id() ? 1U : 0U) + (variant != nullptr ? 1U : 0U);
        }
    };

    plans& known_plans() { return plans_ != nullptr ? *plans_ : *(plans_ = &own_plans_.emplace(in_, fast_)); }

    [[nodiscard]] place make(const char* p, std::size_t number, role part, std::size_t view) {
        return {this, in_.offset(p) | (std::uint64_t{number} * 16 + static_cast<std::uint64_t>(part)) << 32U, view};
    }
    [[nodiscard]] place make(const char* p, const node& type, role part, std::size_t view) {
        return make(p, in_.number_of(type), part, view);
    }
    static role role_of(const place& at) { return static_cast<role>(at.at >> 32U & 15U); }
    static std::size_t number_of(const place& at) { return static_cast<std::size_t>(at.at >> 36U); }

    [[nodiscard]] const node& type_of(const place& at) const { return in_.type(number_of(at)); }

    token take_any(place& at, std::string_view& text, std::string& scratch) {
        const role part = role_of(at);
        if (part == role::name) return text = in_.name(number_of(at)), token::string;
        if (part == role::label) return text = type_of(at).label, token::string;
        const node& type = type_of(at);
        const char* p = bytes_at(at);
        if (variant_content held; part == role::tag)
            return in_.take_alternative(type, p, held) != nullptr ? (text = held.tag, token::string) : token::fault;
        if (part == role::id_key) return text = type.kind == form::pointer ? "$ref" : "$id", token::string;
        if (std::uint64_t id = 0; part == role::id) {
            take_count(p, in_.end, id);
            return text = scratch = std::to_string(type.kind == form::pointer ? id - holds_object : id), token::string;
        }
        if (part >= role::entry) return peek(at);
        if (type.kind > form::optional && peek(at) != token::null) return peek(at);
        const token kind = spell(type, p, text, scratch);
        if (kind == token::fault) return kind;
        at = past(p, at.view);
        return part == role::key ? token::string : kind;
    }

    /// Null if the text is not JSON.
    KEEPSAKE_NOINLINE text_source* text_of(std::string_view json) {
        if (const auto known = texts_.find(in_.offset(json.data())); known != texts_.end()) return known->second.get();
        auto made = std::make_unique<text_source>(json, false, bounds_.max_depth, this);
        const std::optional<errc> fault = made->index({json.data(), in_.end});
        lacked_memory_ = lacked_memory_ || fault == errc::out_of_memory;
        return fault ? nullptr : (texts_[in_.offset(json.data())] = std::move(made)).get();
    }

    advance item_at(const char* p, const node& type, items& all, place& at) {
        return p == nullptr ? advance::fault : (at = value_at(p, type, all.whole.view, all.resume), advance::item);
    }
    advance end_at(const char* p, const items& all, place& at) {
        return p == nullptr ? advance::fault : (at = past(p, all.whole.view), advance::end);
    }

    /// The first item of a list, a map, an array or a tuple.
    const char* start_items(const char* p, const node& type, std::uint64_t& count) const {
        count = type.kind == form::array ? type.detail : type.count();
        if (type.kind == form::list || type.kind == form::map) return take_count(p, in_.end, count);
        return count != 0 ? p : p != in_.end && *p == 0 ? p + 1 : nullptr;
    }

    advance next_field(const char* p, const node& record, std::size_t index, items& all, place& at) {
        if (index != record.count()) {
            all.key = name_at(p, record, index, all.whole.view);
            return item_at(p, in_.part(record, index), all, at);
        }
        std::string_view kept;
        if (index == 0 || record.keeps_keys()) p = walker(in_, bounds_.max_depth, false).pass_rest(record, p, 0, kept);
        if (p == nullptr || kept.empty()) return end_at(p, all, at);
        all.rest = kept.starts_with("{\"") && kept.ends_with('}') ? text_of(kept) : nullptr;
        all.resume = in_.offset(p);
        all.count = --all.begun;
        return all.rest != nullptr ? next_kept(all, at) : advance::fault;
    }

    /// The keys that a record kept follow its fields, as the members of a text. `all.count` members came before them.
    advance next_kept(items& all, place& at) {
        items kept({all.rest, 0, all.whole.view});
        kept.begun = all.begun++ - static_cast<std::size_t>(all.count);
        if (kept.begun == 0) at = kept.whole;
        const advance step = all.rest->next(kept, at);
        all.key = kept.key;
        if (step != advance::end) return step;
        return end_at(all.rest->is_end(at) ? in_.bytes.data() + all.resume : nullptr, all, at);
    }

    /// It has no record for any other value, and for a variant that is damaged.
    [[nodiscard]] record_view record_at(const place& object) const {
        const node& type = type_of(object);
        if (type.kind == form::record) return {&type, bytes_at(object)};
        variant_content held;
        const char* const content = !type.label.empty() ? in_.take_alternative(type, bytes_at(object), held) : nullptr;
        return content != nullptr && held.has_tag ? record_view{held.type, content, &type} : record_view{};
    }

    /// Two strings that the schema and the bytes at `p` imply.
    advance implied_member(const char* p, const node& type, role key, role value, items& all, place& at) {
        all.key = make(p, type, key, all.whole.view);
        return at = make(p, type, value, all.whole.view), advance::item;
    }

    advance next_member(const record_view& view, const char* p, std::size_t index, items& all, place& at) {
        const std::size_t ahead = view.keys_ahead();
        if (std::uint64_t id = 0; index <= ahead)
            p = view.record->has_id() ? in_.take_id(*view.record, view.start, id) : view.start;
        if (p == nullptr) return advance::fault;
        if (index >= ahead) return next_field(p, *view.record, index - ahead, all, at);
        if (index == 0 && view.record->has_id())
            return implied_member(view.start, *view.record, role::id_key, role::id, all, at);
        return implied_member(bytes_at(all.whole), *view.variant, role::label, role::tag, all, at);
    }

    advance next_in_reference(const node& pointer, std::size_t index, items& all, place& at) {
        std::uint64_t id = 0;
        const char* const last = in_.take_id(pointer, bytes_at(all.whole), id);
        if (last == nullptr || index != 0) return end_at(last, all, at);
        return implied_member(bytes_at(all.whole), pointer, role::id_key, role::id, all, at);
    }

    /// `{"tag":content}`, or the label and the tag among a record's keys.
    advance next_in_variant(const char* p, const node& type, std::size_t index, items& all, place& at) {
        variant_content held;
        const char* const content = in_.take_alternative(type, bytes_at(all.whole), held);
        if (content == nullptr || !held.has_tag) return advance::fault;
        if (!type.label.empty()) return next_member({held.type, content, &type}, p, index, all, at);
        if (index != 0) return end_at(p, all, at);
        all.key = make(bytes_at(all.whole), type, role::tag, all.whole.view);
        return item_at(content, *held.type, all, at);
    }

    /// Null if the bytes end first.
    [[nodiscard]] KEEPSAKE_INLINE const char* pass(const node& type, const char* p) const {
        if (type.size != 0) return type.size <= static_cast<std::size_t>(in_.end - p) ? p + type.size : nullptr;
        return walker(in_, bounds_.max_depth, false, nullptr, &marks_.ends).pass(type, p, 0);
    }

    bool pass(place& at, std::size_t depth, bool checks) {
        const role part = role_of(at);
        if (part != role::value && part < role::key) return true;
        const node& type = type_of(at);
        const char* p = bytes_at(at);
        const auto pass_one = [&](const node& one, std::size_t inside) {
            if (p != nullptr) p = checks ? walker(in_, bounds_.max_depth, true).pass(one, p, inside) : pass(one, p);
        };
        if (part == role::entry) {
            pass_one(in_.part(type, 0), depth + 1);
            pass_one(in_.part(type, 1), depth + 1);
        } else {
            // A list of keys or of values stands for the whole map, which is one level further out.
            pass_one(type, part > role::entry && depth != 0 ? depth - 1 : depth);
        }
        return p != nullptr && (at = past(p, at.view), true);
    }

    /// A value with no parts as the native dialect has it. Moves `p` past it.
    token spell(const node& type, const char*& p, std::string_view& text, std::string& scratch) const {
        if (type.kind == form::optional || type.kind == form::pointer)
            return text = "null", p != in_.end && *p == 0 ? (++p, token::null) : token::fault;
        const char* const start = p;
        p = type.size != 0 ? pass(type, p) : take_run(p, in_.end, text);
        if (p == nullptr || type.kind == form::json) return token::fault;
        if (type.kind == form::string) return token::string;
        const std::uint64_t bits = bits_at(type, start);
        if (type.kind == form::boolean)
            return text = bits != 0 ? "true" : "false", bits <= 1 ? token::boolean : token::fault;
        if (type.kind == form::enumeration && (type.detail & enum_as_numbers) == 0) {
            const auto known = std::ranges::lower_bound(type.numbers, bits);
            if (known != type.numbers.end() && *known == bits)
                return text = type.names[static_cast<std::size_t>(known - type.numbers.begin())].text, token::string;
        }
        return spell_rare(type, {start, p}, text, scratch);
    }

    static token spell_rare(const node& type, std::string_view bytes, std::string_view& text, std::string& scratch) {
        const std::uint64_t bits = bits_at(type, bytes.data());
        if (scratch.size() < writer::value_room) scratch.resize(writer::value_room);
        char* const first = scratch.data();
        const char* last = nullptr;
        if (type.kind == form::character)
            return text = {first, encode_utf8(first, static_cast<char32_t>(bits))}, token::string;
        if (is_integer(type.kind))
            last = is_signed(type.kind) ? write_integer(first, static_cast<std::int64_t>(bits))
                                        : write_integer(first, bits);
        if (type.kind == form::f32 && float_bits<float>::is_finite(static_cast<std::uint32_t>(bits)))
            last = spell_shortest(first, static_cast<std::uint32_t>(bits));
        if (type.kind == form::f64 && float_bits<double>::is_finite(bits)) last = spell_shortest(first, bits);
        if (last != nullptr) return text = {first, last}, token::number;
        // What is left needs no escape.
        const write_options options{.limits = {.max_size = no_index}};
        writer w(scratch, options);
        if (!w.finish(write_scalar(w, w.start(), type, bytes, 0))) return token::fault;
        text = scratch;
        return text.starts_with('"') ? (text = text.substr(1, text.size() - 2), token::string) : token::number;
    }

    /// Checks all of the bytes, and that they are within the limit as a `value`.
    KEEPSAKE_COLD bool survey() {
        marks_ = {};
        if (is_too_wordy_ || !walker(in_, bounds_.max_depth, true, &marks_).check_all()) return false;
        is_too_wordy_ = marks_.weight > static_cast<double>(most_weight_);
        return is_surveyed_ = !is_too_wordy_;
    }

    /// Goes on with a copy of the bytes, all of it checked and indexed. Places are offsets, and so stay good.
    KEEPSAKE_COLD bool hold() {
        if (copy_.empty()) {
            copy_ = in_.bytes;
            in_.move_to(copy_, in_.offset(in_.data));
        }
        if (!survey()) return false;
        for (const std::string_view json : std::exchange(marks_.texts, {})) {
            text_source* const text = text_of(json);
            if (text == nullptr || !text->hold(json)) return false;
        }
        return is_held_ = true;
    }

    std::string copy_;
    body in_;
    /// For the JSON that the bytes stand for.
    limits bounds_;
    std::uint64_t most_weight_;
    const source* origin_ = this;
    const fast_readers* fast_;
    plans* plans_;
    std::optional<plans> own_plans_;
    /// By offset.
    std::unordered_map<std::size_t, std::unique_ptr<text_source>> texts_;
    landmarks marks_;
    std::uint64_t taken_ = 0;
    bool is_surveyed_ = false;
    bool is_too_wordy_ = false;
    bool is_held_ = false;
    bool lacked_memory_ = false;
};

}  // namespace keepsake::detail::bin
