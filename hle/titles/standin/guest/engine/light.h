/* The four kinds of light, their groups, and the choice of three lights for a point. */
#pragma once

#include "engine/coord.h"
#include "engine/stream.h"

enum { LIGHT_DISTANT = 1, LIGHT_DIRECT, LIGHT_SPOT, LIGHT_OMNI };

typedef struct {
    ccChunk;
    s16 type;
    u32 rgb;
    float intensity, start, end;
    float inner, outer; /* a direct light's radii, or the tangents of a spot light's half angles */
} ccLightChunk;
AT_OFFSET(ccLightChunk, type, 0xc);

/* Returns 0 when the light misses `pos`. Otherwise gives the direction it travels in and its colour. */
typedef int CheckRange(void *this, const Vector *pos, Vector *dir, Vector *color);

typedef struct {
    u32 type_information[2];
    CheckRange *CheckRange;
} ccLightMethods;

typedef struct ccLight {
    ccCoord;
    struct ccLight *next;
    s16 type;
    s8 priority;
    u8 unused_97[13];
    const ccLightMethods *vtable;
} ccLight;
AT_OFFSET(ccLight, priority, 0x96);
AT_OFFSET(ccLight, vtable, 0xa4);

typedef struct {
    ccLight;
    float intensity;
    Vector color, direction;
} ccDistantLight;
AT_OFFSET(ccDistantLight, direction, 0xd0);

/* What direct and spot lights share: both shine down their own -z axis. */
typedef struct {
    ccLight;
    u8 unused_b0[0x40];
    Matrix inverse;
    Vector color;
    float intensity, start, end;
    float r0, r1; /* direct lights only */
    union {
        float r1Squared;
        float tan0;
    };
    float tan1;
} ccDirectLight, ccSpotLight;
AT_OFFSET(ccDirectLight, inverse, 0xf0);
AT_OFFSET(ccDirectLight, r1Squared, 0x154);

typedef struct {
    ccLight;
    Vector color;
    float intensity, start, end, endSquared;
} ccOmniLight;
HAS_SIZE(ccOmniLight, 0xd0);

extern const ccLightMethods ccDistantLight_vtable DATA_SYMBOL("__vt__14ccDistantLight");
extern const ccLightMethods ccDirectLight_vtable DATA_SYMBOL("__vt__13ccDirectLight");
extern const ccLightMethods ccSpotLight_vtable DATA_SYMBOL("__vt__11ccSpotLight");
extern const ccLightMethods ccOmniLight_vtable DATA_SYMBOL("__vt__11ccOmniLight");
extern const Vector lightVector;

CheckRange ccDistantLight_CheckRange SYMBOL("CheckRange__14ccDistantLightFPfPfPf");
CheckRange ccDirectLight_CheckRange SYMBOL("CheckRange__13ccDirectLightFPfPfPf");
CheckRange ccSpotLight_CheckRange SYMBOL("CheckRange__11ccSpotLightFPfPfPf");
CheckRange ccOmniLight_CheckRange SYMBOL("CheckRange__11ccOmniLightFPfPfPf");

ccLight *ccLight_construct(ccLight *this, s16 type, s8 priority) SYMBOL("__ct__7ccLightFsSc");
/* With no chunk the light is white, at full intensity, with no end. */
void ccOmniLight_Init(ccOmniLight *this, const ccLightChunk *chunk)
    SYMBOL("Init__11ccOmniLightFP12ccLightChunk");
/* Constructs a direct or a spot light. */
void beam_construct(ccDirectLight *this, const ccLightChunk *chunk);
ccLight *ccCreateLight(const ccLightChunk *chunk) SYMBOL("ccCreateLight__FP12ccLightChunk");

/* Lights in falling priority, ties in order of arrival. */
typedef struct {
    ccLight *head;
} ccLightGrp;

void ccLightGrp_AddGrp(ccLightGrp *this, ccLight *light) SYMBOL("AddGrp__10ccLightGrpFP7ccLight");
/* Does nothing for a light that is not in the group. */
void ccLightGrp_DelGrp(ccLightGrp *this, ccLight *light) SYMBOL("DelGrp__10ccLightGrpFP7ccLight");
