/* An 8-bit RGB picture, top row first, with no padding. All zeros is an empty one. */
#pragma once

#include "src/base/array.h"

struct picture {
    u32 width, height;
    byte_array rgb;
};

/* Keeps the allocation when it is large enough. The pixels are then undefined. */
static inline bool picture_resize(struct picture *picture, u32 width, u32 height) {
    size_t size = (size_t)width * height * 3;
    picture->width = picture->height = 0;
    picture->rgb.count = 0;
    if (!array_reserve(&picture->rgb, size)) return false;
    picture->width = width;
    picture->height = height;
    picture->rgb.count = size;
    return true;
}

static inline void picture_free(struct picture *picture) {
    array_free(&picture->rgb);
    picture->width = picture->height = 0;
}
