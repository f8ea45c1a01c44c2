#include "hle/titles/titles.h"

const tw_title *tw_builtin_title(size_t index) {
    static const tw_title *const titles[] = {&standin_title};
    return index < sizeof titles / sizeof *titles ? titles[index] : NULL;
}
