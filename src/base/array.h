/* A growable array for host-side data. All zeros is an empty one. */
#pragma once

#include <stdlib.h>

#include "src/base/types.h"

#define ARRAY(type) \
    struct { \
        type *items; \
        size_t count, capacity; \
    }

/* Each evaluates to false when memory runs out, leaving the array as it was. */
#define array_reserve(array, extra) \
    ((array)->capacity - (array)->count >= (extra) || \
     array_grow(&(array)->items, &(array)->capacity, (array)->count + (extra), sizeof *(array)->items))
#define array_push(array, ...) \
    (array_reserve(array, 1) && ((array)->items[(array)->count] = (__VA_ARGS__), ++(array)->count))

/* Keeps the order of the other items. */
#define array_remove(array, index) \
    ({ \
        size_t removed_ = (index); \
        (array)->count--; \
        memmove((array)->items + removed_, (array)->items + removed_ + 1, \
                ((array)->count - removed_) * sizeof *(array)->items); \
    })
#define array_free(array) (free((array)->items), memset(array, 0, sizeof *(array)))

/* `item` points at each element in turn. The body must not grow the array. */
#define ARRAY_EACH(item, array) \
    for (__typeof__(*(array)->items) *item = (array)->items; item && item < (array)->items + (array)->count; \
         item++)

bool array_grow(void *items_pointer, size_t *capacity, size_t wanted, size_t item_size);

typedef ARRAY(u8) byte_array;

bool bytes_append(byte_array *bytes, const void *data, size_t size);
/* Appends text and keeps a NUL after it, which `count` leaves out. */
bool bytes_printf(byte_array *bytes, const char *format, ...) PRINTF_LIKE(2, 3);
