#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <keepsake/detail/migration/run.hpp>

// Records that are `.versioned()`, or have a base that is. Each version stands in the object under a key: its mark.

namespace keepsake::detail {

/// The object that a record is read into, or whatever follows the migrations of a base.
class record_destination final : public destination {
public:
    record_destination(const read_table& record, void* out, callback<bool()> then)
        : destination(&record), out_(out), then_(then) {}

    bool read(reader& /*r*/) override { return then_(); }
    void* blank() override { return out_; }

private:
    void* out_;
    callback<bool()> then_;
};

KEEPSAKE_COLD inline bool refuse_version(reader& r, const type_version& known, int version) {
    const bool is_new = version > known.current;
    diagnostic why =
        make_diagnostic(is_new ? errc::too_new : errc::migration_failed,
                        concat({"the object is of version ", std::to_string(version),
                                is_new ? ", and this build knows it up to " : ", and this build's migrations start at ",
                                std::to_string(is_new ? known.current : known.oldest)}));
    append_pointer_key(why.path, known.key);
    return r.fail(r.at, std::move(why));
}

/// `version` is that of an object with no mark, until it has been read. `spelled` gets a key in another letter case.
inline bool read_version(reader& r, const type_version& known, int& version, std::string& spelled) {
    if (member_place mark; r.at.in->find(r.at, known.key, true, mark)) {
        std::string_view text;
        if (!is_key(mark.key, known.key) && r.text_at(mark.key, text) == token::string) spelled = text;
        std::uint64_t number = 0;
        if (r.text_at(mark.value, text) != token::number || !integer_in(text, {1, 0x7FFFFFFF}, number))
            return r.reject(mark.value, errc::type_mismatch, "a version number");
        version = static_cast<int>(number);
    }
    return (version >= known.oldest && version <= known.current) || refuse_version(r, known, version);
}

/// Brings the object up to date for each mark among the fields from `first` up to `last`, and has `to` read it. A class
/// lists its own mark ahead of its bases', and those are migrated first.
inline bool migrate_marks(reader& r, const read_table& type, std::size_t first, std::size_t last, destination& to) {
    const auto is_due = [&](std::size_t field) {
        return type.flags[field].is_version && !r.about->has_settled(type.part(field).version->key);
    };
    last = (std::min)(last, type.operations.last_mark + 1);
    while (last > first && !is_due(last - 1)) --last;
    if (last-- <= first) return to.read(r);
    const type_version& known = *type.part(last).version;
    const bool is_own = last == 0 && type.has_own_version;
    int version = is_own && r.about->version != 0 ? r.about->version : known.unmarked;
    std::string spelled;
    if (!read_version(r, known, version, spelled)) return false;
    const settled_keys mark{{&known.key, 1}, r.about->settled};
    surroundings about = *r.about;
    about.settled = &mark;
    const auto go_on = [&] { return migrate_marks(r, type, first, last, to); };
    if (version == known.current) return r.with(about, go_on);
    // Newtonsoft gives ids to objects of any type.
    const marked_object object{known, spelled.empty() ? known.key : spelled, !is_own,
                               type.has_identity || (r.options.lenient && type.names->find("$id") == name_table::none)};
    const std::span steps(type.part(last).operations.steps + (version - known.oldest),
                          static_cast<std::size_t>(known.current - version));
    record_destination rest(type, nullptr, go_on);
    return r.with(about, [&] { return migration(r, steps, version, &object).run(is_own ? to : rest); });
}

KEEPSAKE_ONCE bool read_versioned(reader& r, const read_table& type, void* out, read_function read) {
    const auto read_fields = [&] { return read(r, type, out); };
    record_destination to(type, out, read_fields);
    return r.peek() == token::object ? migrate_marks(r, type, 0, type.part_count, to) : read_fields();
}

KEEPSAKE_ONCE bool migrate_bases(reader& r, const read_table& type, callback<bool()> read) {
    record_destination to(type, nullptr, read);
    return r.peek() == token::object ? migrate_marks(r, type, type.has_own_version ? 1 : 0, type.part_count, to)
                                     : read();
}

}  // namespace keepsake::detail
