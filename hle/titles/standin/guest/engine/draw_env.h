/* ccDrawEnv: the fog, the ambient light and the lights that things are drawn in. */
#pragma once

#include "engine/light.h"

typedef struct {
    float fogNear, fogFar;
    float fogNearPercent, fogFarPercent;
    u32 fogColor;
    u8 unused_14[0x1c];
    Vector ambient;
    u8 unused_40[0x40];
    ccLightGrp lights;
    u32 unused_84;
    ccLightGrp *sharedLights; /* may be null */
} ccDrawEnv;
AT_OFFSET(ccDrawEnv, ambient, 0x30);
AT_OFFSET(ccDrawEnv, sharedLights, 0x88);

/* The 3D layer's environment, and the one in use. This game has one, so they are the same. */
extern ccDrawEnv *cc3d;
extern ccDrawEnv *ccDrawEnv_active DATA_SYMBOL("active__9ccDrawEnv");

/* Starts the heap, the hit list and the environment afresh. */
void engine_reset(void);

void ccDrawEnv_SetFog(ccDrawEnv *this, float near, float far, float near_percent, float far_percent, u32 rgb)
    SYMBOL("SetFog__9ccDrawEnvFffffUi");
/* Reads x, y and z only. */
void ccDrawEnv_SetAmbient(ccDrawEnv *this, const Vector *color) SYMBOL("SetAmbient__9ccDrawEnvFPf");
void ccDrawEnv_SetLightMatrix(ccDrawEnv *this, Matrix *directions, Matrix *colors, const Vector *pos)
    SYMBOL("SetLightMatrix__9ccDrawEnvFPA4_fPA4_fPf");
