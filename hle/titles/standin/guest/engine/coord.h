/* ccCoord: a place in the scene's tree. A class derives from another by naming it as its first member. */
#pragma once

#include "lib/vu0.h"

/* An entry in the list of things that the figure bumps into. */
typedef struct ccModelHit {
    float radius;
    struct ccModelHit *next;
    s32 kind;
    Matrix matrix, inverse;
} ccModelHit;
AT_OFFSET(ccModelHit, inverse, 0x50);

extern ccModelHit *ccModelHitTop;

typedef struct ccCoord {
    union {
        Matrix world;
        struct {
            Vector axisX, axisY, axisZ, pos;
        };
    };
    Matrix local;
    struct ccCoord *parent;
    ccModelHit *hit;
    u8 unused_88[5];
    u8 matCalcSW; /* the world matrix is out of date */
} ccCoord;
AT_OFFSET(ccCoord, matCalcSW, 0x8d);

void ccCoord_construct(ccCoord *this);
void ccCoord_SetLWMatrix(ccCoord *this) SYMBOL("_SetLWMatrix__7ccCoordFv");
void ccCoord_SetMatrix_PosRotZYX(ccCoord *this, const Vector *position, const Vector *rotation)
    SYMBOL("SetMatrix_PosRotZYX__7ccCoordFPfPf");

/* Joins the end of the hit list, or leaves it when `kind` is 0. */
void ccCoord_set_hit(ccCoord *this, int kind, float radius);
void ccCoord_update_hit(ccCoord *this);
