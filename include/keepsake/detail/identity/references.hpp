#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <keepsake/detail/load/reader.hpp>

// Values that stand somewhere else in the input: Newtonsoft's `{"$ref":"7"}` and `{"$values":[...]}`, and Unity's
// `{"rid":7}`, which names a row of the table at the end of the root. A migration may edit these layouts as a `value`,
// and binary data may hold them, so they are found through any source.

namespace keepsake::detail {

/// It serves the reader from its construction to its end, for the root that the reader is at.
class references : public reference_hooks {
public:
    references(reader& r, bool are_followed)
        : r_(r),
          root_(r.at),
          outer_(std::exchange(r.references, this)),
          outer_follows_(std::exchange(r.follows_references, are_followed)) {}
    references(const references&) = delete;
    references& operator=(const references&) = delete;
    virtual ~references() {
        r_.references = outer_;
        r_.follows_references = outer_follows_;
    }

    bool read(const read_table& type, void* out) override {
        const bool is_here = type.kind >= shape::adapted || !(r_.options.lenient || may_be_reference(r_.at)) ||
                             !may_stand_elsewhere(type);
        return is_here ? type.operations.read(r_, type, out) : read_elsewhere(type, out);
    }

    bool has_rows(const place* table = nullptr) override {
        if (!table_) {
            member_place found;
            member_place rows;
            const bool is_there = root_.in != nullptr && find_member(root_, "references", found) &&
                                  find_member(found.value, "RefIds", rows) && peek(rows.value) == token::list;
            table_ = is_there ? member_place{found.value, rows.value} : member_place{};
        }
        return table_->key.in != nullptr && (table == nullptr || *table == table_->key);
    }

    void replace(const place& old, const place& made) override {
        if (old != root_) return replaced_.emplace_back(old, made), void();
        root_ = made;
        table_.reset();
        rows_.reset();
        objects_.reset();
        replaced_.clear();
    }

    bool has_no_repeated_row() {
        return repeated_row_.in == nullptr ||
               r_.reject(repeated_row_, errc::duplicate_id, "an id that no other object has");
    }

protected:
    struct reference {
        /// It lasts until the next id is looked at.
        std::string_view id;
        /// Unity's null is -2, and -1 is an object whose class it could not find.
        bool is_null = false;
        place after;
    };

    /// Where the object with some id stands.
    struct definition {
        place object;
        /// The `type` of a row. For any other object it has no source.
        place type{};
        /// The object, if any, whose first member this is, as it is of a tag.
        place wrapper{};
        bool was_read = false;
        bool is_open = false;
        bool was_adopted = false;
    };

    /// Whether the object at `where`, whose first member is `first`, is nothing but a reference.
    KEEPSAKE_INLINE bool is_reference(const place& where, const member_place& first, reference& found) {
        const bool is_row = is_key(first.key, "rid");
        return (is_row || is_key(first.key, "$ref")) && has_only_an_id(where, found) && (!is_row || has_rows());
    }
    KEEPSAKE_INLINE bool is_reference(const place& where, reference& found) {
        member_place first;
        return may_be_reference(where) && first_member(where, first) && is_reference(where, first, found);
    }

    /// A string or a number. The view lasts until the next id is looked at.
    KEEPSAKE_INLINE token take_id(place& at, std::string_view& id) {
        const token kind = take(at, id, scratch_);
        return kind == token::string || (kind == token::number && is_digit(id.back())) ? kind : token::fault;
    }

    /// A row comes before an object that has the same `$id`.
    definition* find(const std::string& id) {
        if (!rows_) index_rows();
        if (const auto row = rows_->find(id); row != rows_->end()) return &row->second;
        if (!objects_ && (objects_.emplace(), root_.in != nullptr)) index_objects(root_, {}, 0, true);
        // An object that was migrated keeps its own id, but those inside it are now the migration's.
        for (const auto& [old, made] : std::exchange(replaced_, {})) {
            index_parts(old, 0, false);
            if (made.in != nullptr) index_parts(made, 0, true);
        }
        const auto found = objects_->find(id);
        return found != objects_->end() && found->second.object.in != nullptr ? &found->second : nullptr;
    }

    /// Calls `read()` at a definition, and stays. What was known of the reference goes along.
    template <class Read> bool visit(const definition& other, std::string_view id, bool is_copy, Read read) {
        const table_row row{other.type, id};
        surroundings known = *r_.about;
        known.row = other.type.in != nullptr ? &row : nullptr;
        const bool outer = std::exchange(is_copying_, is_copying_ || is_copy);
        const bool done = r_.with(known, [&] { return r_.follow(other.object, read); });
        is_copying_ = outer;
        return done;
    }

    /// Reads the object of an id in place of the reference, which makes a copy unless it is the first read of a row.
    template <class Read> bool read_object_of(const std::string& id, Read read) {
        definition* const other = find(id);
        const auto refuse = [&](std::string_view why) {
            return r_.fail(r_.at,
                           make_diagnostic(errc::broken_reference, concat({"it refers to ", in_quotes(id), why})));
        };
        if (other == nullptr) return refuse(", and nothing in the text has that id");
        if (other->is_open)
            return refuse(", which holds it, so it cannot be a copy; make it a pointer to a type with .identity()");
        const bool is_copy = std::exchange(other->was_read, true) || other->type.in == nullptr;
        if (is_copy && !r_.may_read_again(other->object)) return false;
        other->is_open = true;
        const bool done = visit(definition(*other), id, is_copy, read);
        if (definition* const same = find(id)) same->is_open = false;
        return done && r_.skip_value();
    }

    reader& r_;
    /// Whether the value that is being read may be read at another time too.
    bool is_copying_ = false;

private:
    using definitions = std::unordered_map<std::string, definition>;

    KEEPSAKE_INLINE static bool may_be_reference(const place& at) {
        return !at.in->is_text || text_of(at).has_one_token(at);
    }

    KEEPSAKE_NOINLINE bool may_stand_elsewhere(const read_table& type) const {
        member_place first, values;
        return first_member(r_.at, first) && (is_key(first.key, "rid") || is_key(first.key, "$ref") ||
                                              (r_.options.lenient && find_values(type, first, values)));
    }

    KEEPSAKE_NOINLINE bool read_elsewhere(const read_table& type, void* out) {
        reader& r = r_;
        member_place first;
        first_member(r.at, first);
        if (reference found; is_reference(r.at, first, found)) {
            if (type.kind != shape::optional && means_reference(type, first.key, found))
                return follow(found, type, out);
            if (type.kind == shape::optional && found.is_null && type.part(0).unadapted().kind != shape::free_form &&
                !takes_key(type.part(0).unadapted(), first.key))
                return type.operations.clear(out, r.options), r.skip_value();
        }
        member_place values;
        if (!r.options.lenient || !find_values(type, first, values)) return type.operations.read(r, type, out);
        const surroundings& about = *r.about;
        return r.each_item([&](const items& all) {
            std::string_view key;
            if (r.at == values.value) return r.with(about, [&] { return r.read(type, out); });
            return r.text_at(all.key, key) != token::fault && r.skip_value();
        });
    }

    bool has_only_an_id(place at, reference& found) {
        items all(at);
        next(all, at);
        const token kind = take_id(at, found.id);
        found.is_null = kind == token::number && (found.id == "-2" || found.id == "-1");
        return kind != token::fault && next(all, at) == advance::end && (found.after = at, true);
    }

    /// Newtonsoft puts a list in an object to give it an id or a type.
    bool find_values(const read_table& type, const member_place& first, member_place& values) const {
        if (type.kind == shape::map && !is_key(first.key, "$id") && !is_key(first.key, "$type")) return false;
        return (type.kind == shape::bytes || (type.kind >= shape::sequence && type.kind <= shape::map)) &&
               find_member(r_.at, type.kind == shape::bytes ? "$value" : "$values", values);
    }

    [[nodiscard]] static bool takes_key(const read_table& type, const place& key) {
        const std::string_view name = is_key(key, "rid") ? "rid" : "$ref";
        if (type.kind == shape::map) return name == "rid";
        return (type.kind == shape::record || type.kind == shape::variant) &&
               type.names->find(name) != name_table::none;
    }

    /// In a file of our own, such a key may be a field's, a map's or one that was kept.
    bool means_reference(const read_table& type, const place& key, reference& found) {
        if (takes_key(type, key)) return false;
        if (!r_.options.lenient && !type.has_identity && !(type.kind == shape::variant && type.is_pointer))
            return false;
        return (type.kind != shape::map && !type.keeps_unknown_keys) || find(std::string(found.id)) != nullptr;
    }

    bool follow(const reference& found, const read_table& type, void* out) {
        if (found.is_null)
            return r_.reject(r_.at, errc::type_mismatch, "an object", "it is Unity's null; make the member a pointer");
        return read_object_of(std::string(found.id), [&] { return r_.read(type, out); });
    }

    /// Leaves the last id as it is.
    [[nodiscard]] std::optional<std::string> id_at(place at) {
        std::string held = std::exchange(scratch_, {});
        std::string_view id;
        auto copy = take_id(at, id) != token::fault ? std::optional<std::string>(id) : std::nullopt;
        scratch_ = std::move(held);
        return copy;
    }

    KEEPSAKE_COLD void index_rows() {
        rows_.emplace();
        if (!has_rows()) return;
        look_through(table_->value, [&](const items&, const place& row) {
            member_place number, data, type;
            if (find_member(row, "rid", number) && find_member(row, "data", data) && find_member(row, "type", type)) {
                const auto id = id_at(number.value);
                if (id && !rows_->emplace(*id, definition{data.value, type.value}).second &&
                    repeated_row_.in == nullptr)
                    repeated_row_ = number.value;
            }
            return true;
        });
    }

    /// Adds or removes the ids in a value. Of two objects with one id, the first counts.
    KEEPSAKE_COLD void index_objects(const place& at, const place& wrapper, std::size_t depth, bool adds) {
        member_place own;
        if (const auto id = find_member(at, "$id", own) ? id_at(own.value) : std::nullopt) {
            definition& known = (*objects_)[*id];
            if (adds ? known.object.in == nullptr : known.object == at)
                known.object = adds ? at : place(), known.wrapper = wrapper;
        }
        index_parts(at, depth, adds);
    }

    KEEPSAKE_COLD void index_parts(const place& at, std::size_t depth, bool adds) {
        if (peek(at) < token::list || depth > r_.options.limits.max_depth) return;
        look_through(at, [&](const items& all, const place& item) {
            return index_objects(item, all.begun == 1 && all.key.in != nullptr ? at : place(), depth + 1, adds), true;
        });
    }

    place root_;
    reference_hooks* outer_;
    bool outer_follows_;
    std::string scratch_;
    /// Unity's table and its list of rows, once they have been looked for.
    std::optional<member_place> table_;
    std::optional<definitions> rows_, objects_;
    std::vector<std::pair<place, place>> replaced_;
    place repeated_row_;
};

}  // namespace keepsake::detail
