// expect: .via(keepsake::pimpl)
#include <keepsake/json.hpp>

class Widget {
public:
    Widget();
    ~Widget();
    struct Impl;
    std::unique_ptr<Impl> impl;
};

template <> struct keepsake::describe<Widget> {
    static constexpr auto value = members(field<&Widget::impl>);
};

auto save(const Widget& widget) { return keepsake::to_json(widget); }
auto load(Widget& widget) { return keepsake::from_json_into(widget, "{}"); }
