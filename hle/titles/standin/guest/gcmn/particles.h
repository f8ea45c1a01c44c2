/* Sparks, fireflies and leaves. Each follows a path that is drawn at random when it is made. */
#pragma once

#include "engine/anm.h"

typedef struct {
    Vector base;
    const ccEffChunk *effect;
    s32 size, age, offset[2], drift[2], speed;
    u8 unused_30[0x20];
} SPARK;
HAS_SIZE(SPARK, 0x50);

enum { FIREFLY_WAYPOINTS = 4 };

typedef struct {
    Vector base;
    const ccEffChunk *effect;
    s32 blink, age;
    s32 across[FIREFLY_WAYPOINTS], up[FIREFLY_WAYPOINTS];
} FIREFLY;
HAS_SIZE(FIREFLY, 0x40);

typedef struct {
    Vector base;
    s32 age;
} LEAF;
HAS_SIZE(LEAF, 0x20);

SPARK *SPARK_construct(SPARK *this, ccStream *file, const Vector *position)
    SYMBOL("__ct__5SPARKFP8ccStreamPf");
FIREFLY *FIREFLY_construct(FIREFLY *this, ccStream *file) SYMBOL("__ct__7FIREFLYFP8ccStream");
void FIREFLY_Init(FIREFLY *this, const Vector *base) SYMBOL("Init__7FIREFLYFPf");
LEAF *LEAF_construct(LEAF *this, const Vector *centre) SYMBOL("__ct__4LEAFFPf");

/* Each moves its particle on by a frame, and gives its place with its brightness as w. */
Vector spark_advance(SPARK *this);
Vector firefly_advance(FIREFLY *this);
Vector leaf_advance(LEAF *this);
