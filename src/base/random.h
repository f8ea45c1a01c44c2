/* A seeded generator (SplitMix64) for generated test inputs. The guest never sees it. */
#pragma once

#include "src/base/types.h"

static inline u64 random_next(u64 *seed) {
    u64 mixed = *seed += 0x9e3779b97f4a7c15ull;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9ull;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebull;
    return mixed ^ (mixed >> 31);
}

static inline u32 random_below(u64 *seed, u32 limit) {
    return (u32)(((random_next(seed) >> 32) * limit) >> 32);
}
