#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/core/findings.hpp>
#include <keepsake/detail/table/type_table.hpp>

// What a load does about aliases, letter case, unknown and missing keys, fallbacks and salvage, and how it words that.
// Nothing here knows a format.

namespace keepsake::detail {

/// False of an error that leaving its value out would not mend.
constexpr bool is_fault_of_value(errc cause) {
    return cause != errc::missing_context && cause != errc::out_of_memory && cause != errc::too_large &&
           cause != errc::too_deep && cause != errc::too_new;
}

/// The fields that one object is read into.
struct field_rules {
    const name_table& names;
    const field_flags* flags;
    /// False where a field that keeps its initialiser would be nonsense, as the key of an entry would.
    bool salvages_fields = true;
    /// The field, if any, by which a map is keyed. It is required, and is never salvaged.
    std::size_t key_field = no_index;
    bool has_identity = false;

    [[nodiscard]] bool salvages(std::size_t field) const {
        return salvages_fields && field != key_field && !flags[field].lacks_initialiser;
    }
};

/// The base of the reader and of the predicted pass. A function that returns false has left the reason in
/// `notes.failure`.
class load_policy {
public:
    load_policy(const read_options& settings, findings& found) : options(settings), notes(found) {}
    load_policy(const load_policy&) = delete;
    load_policy& operator=(const load_policy&) = delete;

    const read_options& options;
    findings& notes;
    /// How many times a fallback has stood in for an unknown name.
    std::size_t fallbacks = 0;
    /// An earlier attempt has found that each reference which is broken may be left out.
    bool drops_broken_references = false;

    /// What a message calls the value at `where`.
    [[nodiscard]] virtual std::string found_at(const place& where) const = 0;

    KEEPSAKE_COLD bool fail(const place& where, diagnostic what) {
        notes.failure = finding{where, std::move(what)};
        return false;
    }

    /// The value at `where` is not what was expected.
    KEEPSAKE_COLD bool reject(const place& where, errc code, std::string_view expected, std::string_view detail = {}) {
        return fail(where, make_diagnostic(code, detail, expected, found_at(where)));
    }

    KEEPSAKE_COLD bool reject_length(const place& where, std::size_t expected, std::size_t found,
                                     std::string_view unit = " elements") {
        return fail(where, make_diagnostic(errc::wrong_length, {}, concat({std::to_string(expected), unit}),
                                           std::to_string(found)));
    }

    /// Whether an array or a tuple takes so many elements.
    bool check_length(const place& where, const type_facts& type, std::size_t found,
                      std::string_view unit = " elements") {
        if (found != type.length && !type.any_length) return reject_length(where, type.length, found, unit);
        if (found > type.length) {
            notes.warn(where, make_diagnostic(errc::dropped_value, "the rest were left out",
                                              concat({std::to_string(type.length), unit}), std::to_string(found)));
        }
        return true;
    }

    KEEPSAKE_COLD bool reject_range(const place& where, integer_range range) {
        return reject(where, errc::out_of_range,
                      concat({"an integer from ", std::to_string(range.min), " to ", std::to_string(range.max)}));
    }

    KEEPSAKE_COLD void warn(const place& where, errc code, std::string_view detail) {
        if (notes.admit_warning()) notes.add_admitted(where, make_diagnostic(code, detail));
    }

    /// Each is false if the options make it an error.
    bool unknown_key(const place& key) {
        return apply(options.unknown_keys, key, errc::unknown_key, "no field has this key", ", so it was skipped");
    }
    bool repeated_key(const place& key) {
        return apply(options.duplicate_keys, key, errc::duplicate_key, "the key is given twice", "; the last one wins");
    }

    /// A map already has the key of the entry at `where`.
    KEEPSAKE_COLD bool repeated_entry(const place& where, bool key_fell_back) {
        if (!key_fell_back) return repeated_key(where);
        warn(where, errc::dropped_value, "the map already has the fallback of this key; it was left out");
        return true;
    }

    /// The field that a key reaches, or `name_table::none`. An alias or another letter case yields to the field's own
    /// name wherever in the object that stands, which `has_own_key(field)` tells.
    template <class IsGiven, class HasOwnKey>
    std::size_t match_field(const place& key, const name_table& names, std::string_view name, IsGiven is_given,
                            HasOwnKey has_own_key) {
        std::size_t field = names.find(name);
        const bool exact = field != name_table::none;
        if (exact && names.name(field) == name) return field;
        if (!exact) field = names.find_ignoring_case(name);
        if (field == name_table::none || (!exact && is_given(field)) || has_own_key(field)) return name_table::none;
        if (!exact) warn_taken(key, errc::case_mismatch, name, names.name(field));
        return field;
    }

    template <class IsGiven> bool check_required(const place& object, const field_rules& fields, IsGiven is_given) {
        for (std::size_t i = 0; i < fields.names.count; ++i) {
            if ((!fields.flags[i].required && i != fields.key_field) || is_given(i)) continue;
            diagnostic missing = missing_key("the required key ", fields.names.name(i));
            if (!options.salvage || !fields.salvages(i)) return fail(object, std::move(missing));
            notes.warn(object, std::move(missing));
        }
        return true;
    }

    KEEPSAKE_COLD static diagnostic missing_key(std::string_view what, std::string_view key) {
        diagnostic missing = make_diagnostic(errc::missing_field, concat({what, in_quotes(key), " is missing"}));
        append_pointer_key(missing.path, key);
        return missing;
    }

    /// An enumerator or a tag: the name itself or, with a warning, an alias or the only one in another letter case.
    std::size_t match_name(const place& where, const name_table& names, std::string_view text) {
        std::size_t index = names.find(text);
        const errc cause = index != name_table::none ? errc::renamed : errc::case_mismatch;
        if (index == name_table::none) index = names.find_ignoring_case(text);
        if (index != name_table::none && names.name(index) != text) warn_taken(where, cause, text, names.name(index));
        return index;
    }

    /// An enum that is given as text. `numbers` allows a number there, as in a map's key.
    bool enum_by_name(const place& where, const enum_table& table, std::string_view text, bool numbers,
                      std::uint64_t& bits) {
        if (match_enumerator(where, table, text, numbers, bits) ||
            (table.settings.flags && match_flags(where, table, text, bits))) {
            return enum_by_number(where, table, bits);
        }
        std::string hint;
        if (is_number(text) && !numbers) {
            hint = lenient_advice(options, "accept a number in quotes");
        } else if (!table.complete) {
            hint = concat({"an enumerator outside ", std::to_string(table.settings.low), " to ",
                           std::to_string(table.settings.high), " must be declared in describe<T>"});
        }
        return unknown_enumerator(where, table, hint, bits);
    }

    bool enum_by_number(const place& where, const enum_table& table, std::uint64_t& bits) {
        return !table.settings.closed || table.knows(bits) || unknown_enumerator(where, table, {}, bits);
    }

    /// Passes on what an adapter said about the value at `where`. False if it failed.
    KEEPSAKE_NOINLINE bool absorb(const place& where, const result<void>& status) {
        for (const warning& note : status.warnings()) notes.warn(where, note);
        if (status) return true;
        return fail(where, options.caller.made_it_up ? make_diagnostic(errc::invalid_value, complaint::made_up)
                                                     : status.error());
    }

    /// After a value has failed: whether salvage or `.drop_unknown()` lets it be left out.
    [[nodiscard]] bool may_drop(bool drop_unknown) const {
        if (!notes.failure) return false;
        const errc cause = notes.failure->what.code;
        if (!is_fault_of_value(cause)) return false;
        return options.salvage || (drop_unknown && cause == errc::unknown_name) ||
               (drops_broken_references && cause == errc::broken_reference);
    }

    KEEPSAKE_COLD diagnostic take_failure() {
        diagnostic cause = std::move(notes.failure->what);
        notes.failure.reset();
        return cause;
    }

    KEEPSAKE_COLD void dropped(const place& where, diagnostic cause) {
        cause.code = errc::dropped_value;
        cause.path.clear();
        excuse(where, std::move(cause), "it was left out");
    }

    /// After what an adapter stores has failed: whether its fallback stands in. The error is then a warning.
    KEEPSAKE_COLD bool falls_back(const place& where) {
        if (!notes.failure || notes.failure->what.code != errc::unknown_name) return false;
        excuse(where, take_failure(), "the fallback was used");
        ++fallbacks;
        return true;
    }

protected:
    ~load_policy() = default;

private:
    KEEPSAKE_COLD void excuse(const place& where, diagnostic cause, std::string_view outcome) {
        cause.detail += concat({cause.detail.empty() ? "" : "; ", outcome});
        notes.warn(where, std::move(cause));
    }

    KEEPSAKE_COLD void warn_taken(const place& where, errc cause, std::string_view found, std::string_view name) {
        warn(where, cause, concat({in_quotes(found), " was taken for ", in_quotes(name)}));
    }

    KEEPSAKE_NOINLINE bool apply(key_policy policy, const place& key, errc code, std::string_view cause,
                                 std::string_view outcome) {
        if (policy == key_policy::reject) return fail(key, make_diagnostic(code, cause));
        if (policy == key_policy::warn && notes.admit_warning()) {
            notes.add_admitted(key, make_diagnostic(code, concat({cause, outcome})));
        }
        return true;
    }

    bool match_enumerator(const place& where, const enum_table& table, std::string_view text, bool numbers,
                          std::uint64_t& bits) {
        const std::size_t index = match_name(where, table.names, text);
        if (index != name_table::none) bits = table.values[index];
        return index != name_table::none || ((numbers || table.settings.flags) && is_number(text) &&
                                             to_integer(text, {table.min, table.max}, bits) == integer_fit::fits);
    }

    /// Names and numbers parted by `|`, or by commas as Newtonsoft writes them.
    bool match_flags(const place& where, const enum_table& table, std::string_view text, std::uint64_t& bits) {
        bits = 0;
        while (!text.empty()) {
            std::string_view part = take_until(text, "|,");
            while (part.starts_with(' ')) part.remove_prefix(1);
            while (part.ends_with(' ')) part.remove_suffix(1);
            std::uint64_t flag = 0;
            if (!match_enumerator(where, table, part, true, flag)) return false;
            bits |= flag;
        }
        return true;
    }

    KEEPSAKE_COLD bool unknown_enumerator(const place& where, const enum_table& table, std::string_view hint,
                                          std::uint64_t& bits) {
        const std::string expected = table.names.count == 0 ? "a number" : table.names.choices();
        if (!table.settings.has_fallback) return reject(where, errc::unknown_name, expected, hint);
        bits = table.settings.fallback;
        ++fallbacks;
        const std::size_t index = table.index_of(bits);
        const std::string name = index == name_table::none ? "value" : in_quotes(table.names.name(index));
        notes.warn(where, make_diagnostic(errc::unknown_name, concat({"the fallback ", name, " was used"}), expected,
                                          found_at(where)));
        return true;
    }
};

}  // namespace keepsake::detail
