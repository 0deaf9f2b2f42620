#include "modes.hpp"

// One mode's store and save are handed to each mode.
int main() {
    for (const mode& saver : modes()) {
        for (const mode& loader : modes()) {
            const auto store = saver.open();
            if (!saver.save(*store) || !loader.load(*store)) return 1;
        }
    }
    return modes().empty() ? 1 : 0;
}
