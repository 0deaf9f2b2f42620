// expect: make the destructor public
#include <keepsake/json.hpp>

class Realm {
public:
    static Realm& get();
    int day = 1;

private:
    ~Realm() = default;
};

auto outcome = keepsake::from_json_into(Realm::get(), "{}");
