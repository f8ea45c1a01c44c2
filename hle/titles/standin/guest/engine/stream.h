/* ccStream: a scene file, which is a set of named chunks that describe things to make. */
#pragma once

#include "lib/vu0.h"

typedef struct ccChunk {
    const char *name;
    struct ccChunk *next;
    u16 model;  /* what a clump or an effect looks like */
    u16 frames; /* an animation's length, or an effect's number of patterns */
} ccChunk;
AT_OFFSET(ccChunk, frames, 0xa);

typedef struct {
    ccChunk *chunks;
} ccStream;

/* A palette. Here it comes down to a tint. */
typedef struct {
    ccChunk;
    u32 rgb;
} ccClut;

void ccStream_add(ccStream *this, ccChunk *chunk);
/* Null when there is no such chunk. `option` is ignored. */
void *ccStream_GetChunkAdrsF(ccStream *this, const char *name, int option)
    SYMBOL("GetChunkAdrsF__8ccStreamFPCci");

/* The low byte of `rgb` is red. */
void ccSetColor(Vector *out, u32 rgb, float alpha) SYMBOL("ccSetColor__FPfUif");
