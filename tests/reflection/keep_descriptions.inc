// Made by keepsake::descriptions_of. Include it at global scope, after the types, in their header.
#if !defined(KEEPSAKE_REFLECTION)
#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#endif

// Add to ::keep::Door: friend keepsake::describe<::keep::Door>;
// Keep your own describe of this type inside #if defined(KEEPSAKE_REFLECTION).
template <> struct keepsake::describe<::keep::Door> {
    using type = ::keep::Door;
    static unsigned int get_dents_(const type& object) { return object.dents_; }
    static void set_dents_(type& object, unsigned int bits) { object.dents_ = bits; }
    static int get_tilt_(const type& object) { return object.tilt_; }
    static void set_tilt_(type& object, int bits) { object.tilt_ = bits; }
    static constexpr auto value = members(
        base<::keep::Fixture>,
        field<&type::locked_>.name("locked").alias("shut"),
        field<&type::shown_>.skip(),
        bit_field<&get_dents_, &set_dents_>("dents"),
        bit_field<&get_tilt_, &set_tilt_>("tilt_")).partial().versioned(1, "v")
        .construct(&::keep::Door::make)
        .after_load(&::keep::Door::show);
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(
        from_version<1>(&::keep::turn_open_to_locked));
};

template <> struct keepsake::describe<::keep::Key> {
    using type = ::keep::Key;
    static constexpr auto value = members(
        field<&type::teeth>);
};

template <> struct keepsake::describe<std::variant<int, ::keep::Key>> {
    static constexpr auto value = tagged(
        tag<::keep::Key>("key").alias("pick"));
};

template <> struct keepsake::describe<::keep::Chest<std::variant<int, ::keep::Key>>> {
    using type = ::keep::Chest<std::variant<int, ::keep::Key>>;
    static constexpr auto value = members(
        base<::keep::Fixture>,
        field<&type::loot>,
        field<&type::spare>.owning());
};

// Keep your own describe of this type inside #if defined(KEEPSAKE_REFLECTION).
template <> struct keepsake::describe<::keep::Fixture> {
    using type = ::keep::Fixture;
    static constexpr auto value = members(
        field<&::keep::Placed::x>,
        field<&type::wired_to>).identity();
    static constexpr auto subclasses = tagged(
        tag<::keep::Door>("door").alias("gate"),
        tag<::keep::Chest<std::variant<int, ::keep::Key>>>("chest")).key("$type").told_by(&::keep::Fixture::kind);
};

template <> struct keepsake::describe<::keep::Item> {
    static constexpr auto value = enumeration(
        enumerator<::keep::Item::Junk>,
        enumerator<::keep::Item::Lamp>.name("Lantern").alias("OldLamp"),
        enumerator<::keep::Item::Crown>).range(-128, 127).fallback(::keep::Item::Junk);
};

template <> struct keepsake::describe<::keep::Ward> {
    static constexpr auto value = enumeration().flags();
};

template <> struct keepsake::describe<::keep::Quest> {
    static constexpr auto value = enumeration(
        enumerator<::keep::Quest::Far>).open().range(-128, 127);
};

template <> struct keepsake::describe<::keep::Skill> {
    static constexpr auto value = enumeration().closed();
};

// Add to ::keep::Guard: friend keepsake::describe<::keep::Guard>;
template <> struct keepsake::describe<::keep::Guard> {
    using type = ::keep::Guard;
    static constexpr auto value = members(
        field<&type::doing_>,
        field<&type::task_>.selected_by<&type::doing_>(
            when<::keep::Guard::Doing::Walking, &decltype(type::task_)::steps>.name("way").alias("path"),
            when<::keep::Guard::Doing::Running, &decltype(type::task_)::steps>,
            when<::keep::Guard::Doing::Resting, &decltype(type::task_)::hours>.via(::keep::in_tenths)),
        field<&type::sword>.name("hand").selected_by<&type::armed_>(
            when<true, &type::sword>,
            when<false, &type::food>.name("bread")),
        field<&type::armed_>).partial();
};

template <> struct keepsake::describe<::keep::Keep> {
    using type = ::keep::Keep;
    static constexpr auto value = members(
        field<&type::name>.required(),
        field<&type::fixtures>,
        field<&type::items>,
        field<&type::wards>,
        field<&type::quest>,
        field<&type::taught>.drop_unknown(),
        field<&type::xp>.via(indexed_by<::keep::Skill>),
        field<&type::towers>.any_length(),
        field<&type::hoards>.via(entry_list<"at", "gold">),
        field<&type::tax>.via(::keep::in_tenths),
        field<&type::guards>,
        field<&type::rest>.unknown_keys());
};

#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif
#endif
