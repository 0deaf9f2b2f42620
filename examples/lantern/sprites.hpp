// The art: 8 by 8 pixels each, side by side in the order of `Sprite`. A letter is a colour of the palette.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

inline constexpr int sprite_size = 8;

// clang-format off
inline constexpr std::array<std::string_view, sprite_size> sprite_sheet{
//   Floor      Wall       Water      Stairs     Hero       Slime      Bat        Chest      OpenChest  Heart
    "ffffffff" "LLLmLLLL" "bbbbbbbb" "mmmmmmmm" "..rrr..." "........" "........" "........" ".nnnnnn." ".rr.rr..",
    "ffFfffff" "lllmllll" "bBBbbbbb" "mLLkkkkm" ".rrrrr.." "........" "p......p" ".NNNNNN." ".nNNNNn." "rwrrrrr.",
    "ffffffff" "lllmllll" "bbbBbbbb" "mLLkkkkm" ".rsksk.." "...gg..." "pp.pp.pp" "NnnnnnnN" "NkkkkkkN" "rrrrrrr.",
    "ffffffdf" "mmmmmmmm" "bbbbbbbb" "mLLllkkm" "..sss.n." "..gwgg.." "pppppppp" "NnnnnnnN" "NkkkkkkN" "rrrrrrr.",
    "ffffffff" "LLLLLLLm" "bbbbbbbb" "mLLllkkm" ".rrrrsy." ".gggggg." "ppyppypp" "yyywwyyy" "yyyyyyyy" ".rrrrr..",
    "fdffffff" "lllllllm" "bbbbBBbb" "mLLllmmm" ".rrrrywy" "ggkggkgg" "p.pppp.p" "NnnyynnN" "NnnnnnnN" "..rrr...",
    "fffffFff" "lllllllm" "bbbbbbBb" "mLLllmmm" ".rrrr.y." "gggggggg" "...pp..." "NnnnnnnN" "NnnnnnnN" "...r....",
    "ffffffff" "mmmmmmmm" "bbbbbbbb" "mmmmmmmm" ".k..k..." ".GGGGGG." "........" "NNNNNNNN" "NNNNNNNN" "........"};
// clang-format on

/// As 0xAARRGGBB.
constexpr std::uint32_t palette(char letter) {
    switch (letter) {
        case 'f': return 0xFF54443C;
        case 'F': return 0xFF66544A;
        case 'd': return 0xFF463832;
        case 'L': return 0xFFA0A0B4;
        case 'l': return 0xFF80809A;
        case 'm': return 0xFF4A4A62;
        case 'b': return 0xFF2C62A8;
        case 'B': return 0xFF6CB0E8;
        case 'r': return 0xFFE04848;
        case 's': return 0xFFFFD0A8;
        case 'g': return 0xFF68D868;
        case 'G': return 0xFF389048;
        case 'p': return 0xFFB070E0;
        case 'n': return 0xFFC07838;
        case 'N': return 0xFF804820;
        case 'y': return 0xFFFFD848;
        case 'w': return 0xFFFFFFF0;
        case 'k': return 0xFF181420;
        default: return 0;
    }
}
