/* PNG files. Safe to call from any thread. */
#pragma once

#include "src/base/error.h"
#include "src/base/picture.h"

enum image_layout { IMAGE_RGB, IMAGE_RGBA, IMAGE_GREY16 /* in the host's byte order */ };

/* Top row first, with no padding. */
bool image_save(const char *path, u32 width, u32 height, enum image_layout layout, const void *pixels,
                tw_error *error);
bool picture_save(const struct picture *picture, const char *path, tw_error *error);
/* Any PNG, as 8-bit RGB with its alpha dropped and no gamma applied. */
bool picture_load(struct picture *picture, const char *path, tw_error *error);
