/* The things that a scene file's chunks become: animations of objects and lights, clumps, and effects. */
#pragma once

#include "engine/light.h"

enum Motion {
    MOTION_HOLD, /* every step puts it back where its record says */
    MOTION_FREE, /* it stays wherever it is put */
    MOTION_SINK, /* once, into the floor */
    MOTION_SPIN, /* round and round, bobbing */
};

/* The record of one object or light in an animation. Copies of an object share its name. */
typedef struct {
    const char *name;
    u8 model, motion;
    s16 x, y, z;
    float angle;
    const ccClut *clut;
    const ccLightChunk *light;
} ccPart;

typedef struct {
    ccChunk;
    const ccPart *parts;
    int partCount;
    float hitRadius;
    u32 ambient;
    const char *plan; /* a room's tiles */
} ccAnmChunk;

typedef struct {
    ccChunk;
    float hitRadius;
} ccClumpChunk;

typedef struct {
    ccChunk;
    u32 rgb;
    float size;
} ccEffChunk;

typedef struct {
    ccCoord;
    u32 model;
    u32 ownParts; /* which of its data Duplicate has made its own */
    const ccClut *clut;
    const void *texture;
} ccObj;
AT_OFFSET(ccObj, texture, 0x9c);

void ccObj_Duplicate(ccObj *this, u32 parts) SYMBOL("Duplicate__5ccObjFUi");

enum { SUBST_OBJECT = 0x100, SUBST_LIGHT = 0x600 };

typedef struct {
    ccCoord *object; /* null for a light that was not asked for */
    u16 kind;
} ccSubst;

typedef struct {
    ccSubst *table;
    u16 count, capacity;
} ccSubstSearchResult;

/* Allocates the table, which the caller deletes. */
void ccSubstSearchResult_Reset(ccSubstSearchResult *this, u16 capacity)
    SYMBOL("Reset__19ccSubstSearchResultFUs");

enum { ONE_FRAME = 256 };

typedef struct {
    ccCoord;
    u32 makesLights;
    const ccAnmChunk *chunk;
    u32 time; /* in 256ths of a frame, as `step` is */
    u16 step;
    u16 fogged;
    u8 unused_a0[12];
    ccSubst *entries;
    u8 unused_b0[0x60];
} ccAnm;
AT_OFFSET(ccAnm, step, 0x9c);
AT_OFFSET(ccAnm, entries, 0xac);
HAS_SIZE(ccAnm, 0x110);

ccAnm *ccAnm_construct(ccAnm *this) SYMBOL("__ct__5ccAnmFv");
void ccAnm_destroy(ccAnm *this, s16 free) SYMBOL("__dt__5ccAnmFv");
void ccAnm_SetLightEnv(ccAnm *this, int on) SYMBOL("SetLightEnv__5ccAnmF11ccAnmOption");
void ccAnm_SetFogSw(ccAnm *this, int on) SYMBOL("SetFogSw__5ccAnmFi");
/* Makes the chunk's parts. Once for each animation. */
void ccAnm_SetAnm(ccAnm *this, const ccAnmChunk *chunk, u32 time) SYMBOL("SetAnm__5ccAnmFP10ccAnmChunkUi");
void ccAnm_AnimateForward(ccAnm *this, u32 step) SYMBOL("_AnimateForward__5ccAnmFUi");
void ccAnm_HitEnable(ccAnm *this, int kind) SYMBOL("HitEnable__5ccAnmFi");
void ccAnm_SetHitMatrix(ccAnm *this) SYMBOL("SetHitMatrix__5ccAnmFv");
void ccAnm_ChangeClut(ccAnm *this, const ccClut *substitute, const ccClut *original)
    SYMBOL("ChangeClut__5ccAnmFP6ccClutP6ccClut");
void ccAnm_GetAmbient(ccAnm *this, Vector *out) SYMBOL("GetAmbient__5ccAnmFPf");
/* A pattern is a name, or a prefix and `*`. A null animation has no matches. */
void ccAnm_GetSubstAdrs(ccAnm *this, const char *pattern, ccSubstSearchResult *result)
    SYMBOL("GetSubstAdrs__5ccAnmFPCcP19ccSubstSearchResult");
/* The first match, or null. `option` is ignored. */
void *ccAnm_GetSubstAdrsF(ccAnm *this, const char *pattern, bool option) SYMBOL("GetSubstAdrsF__5ccAnmFPCcb");

/* A model that does not move. */
typedef struct {
    ccCoord;
    const ccClumpChunk *chunk;
} ccClump;
HAS_SIZE(ccClump, 0xa0);

ccClump *ccClump_construct(ccClump *this) SYMBOL("__ct__7ccClumpFv");
void ccClump_destroy(ccClump *this, s16 free) SYMBOL("__dt__7ccClumpFv");
void ccClump_Init(ccClump *this, const ccClumpChunk *chunk) SYMBOL("Init__7ccClumpFP12ccClumpChunk");
void ccClump_HitEnable(ccClump *this, int kind) SYMBOL("HitEnable__7ccClumpFi");
void ccClump_SetHitMatrix(ccClump *this) SYMBOL("SetHitMatrix__7ccClumpFv");

enum { EFFECT_ADDITIVE = 1 << 0, EFFECT_FOGGED = 1 << 5 };

/* A sprite that cycles through patterns. */
typedef struct {
    const ccEffChunk *chunk;
    u8 unused_04[0x2c];
    u16 patternCount;
    u8 unused_32[0x30];
    u16 flags;
} ALIGNED(16) ccEff;
AT_OFFSET(ccEff, patternCount, 0x30);
AT_OFFSET(ccEff, flags, 0x62);

ccEff *ccEff_construct(ccEff *this) SYMBOL("__ct__5ccEffFv");
void ccEff_Init(ccEff *this, const ccEffChunk *chunk, int additive) SYMBOL("Init__5ccEffFP10ccEffChunki");
