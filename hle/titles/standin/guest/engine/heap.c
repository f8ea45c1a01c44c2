/* Small blocks are reused through a free list for each size. Large ones last as long as the heap. */
#include "engine/heap.h"

#include "lib/libc.h"

enum { GRAIN = 16, SIZE_CLASSES = 128, HEAP_END = 0x01f00000 };

typedef struct Block {
    struct Block *next_free;
    u32 grains;
} ALIGNED(GRAIN) Block;

extern Block heap_start[];
static Block *heap_top, *free_lists[SIZE_CLASSES];

void heap_reset(void) {
    heap_top = heap_start;
    memset(free_lists, 0, sizeof free_lists);
}

void *operator_new(u32 size) {
    u32 grains = (size + GRAIN - 1) / GRAIN;
    Block *block = grains < SIZE_CLASSES ? free_lists[grains] : NULL;
    if (block) {
        free_lists[grains] = block->next_free;
        return block + 1;
    }
    block = heap_top;
    heap_top += 1 + grains;
    if ((u32)heap_top > HEAP_END) __builtin_trap();
    block->grains = grains;
    return block + 1;
}

void operator_delete(void *memory) {
    if (!memory) return;
    Block *block = (Block *)memory - 1;
    if (block->grains >= SIZE_CLASSES) return;
    block->next_free = free_lists[block->grains];
    free_lists[block->grains] = block;
}
