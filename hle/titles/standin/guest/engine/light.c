/* Making and grouping lights. */
#include "engine/light.h"

#include "engine/heap.h"

const ccLightMethods ccDistantLight_vtable = {.CheckRange = ccDistantLight_CheckRange};
const ccLightMethods ccDirectLight_vtable = {.CheckRange = ccDirectLight_CheckRange};
const ccLightMethods ccSpotLight_vtable = {.CheckRange = ccSpotLight_CheckRange};
const ccLightMethods ccOmniLight_vtable = {.CheckRange = ccOmniLight_CheckRange};

ccLight *ccLight_construct(ccLight *this, s16 type, s8 priority) {
    ccCoord_construct(this);
    this->next = NULL;
    this->type = type;
    this->priority = priority;
    this->vtable = NULL;
    return this;
}

void ccOmniLight_Init(ccOmniLight *this, const ccLightChunk *chunk) {
    static const ccLightChunk plain = {.rgb = 0xffffff, .intensity = 1};
    if (!chunk) chunk = &plain;
    ccSetColor(&this->color, chunk->rgb, 1);
    this->intensity = chunk->intensity;
    this->start = chunk->start;
    this->end = chunk->end;
    this->endSquared = chunk->end * chunk->end;
}

void beam_construct(ccDirectLight *this, const ccLightChunk *chunk) {
    ccLight_construct(this, chunk->type, 0);
    ccSetColor(&this->color, chunk->rgb, 1);
    this->intensity = chunk->intensity;
    this->start = chunk->start;
    this->end = chunk->end;
    if (chunk->type == LIGHT_SPOT) {
        this->vtable = &ccSpotLight_vtable;
        this->tan0 = chunk->inner;
        this->tan1 = chunk->outer;
    } else {
        this->vtable = &ccDirectLight_vtable;
        this->r0 = chunk->inner;
        this->r1 = chunk->outer;
        this->r1Squared = chunk->outer * chunk->outer;
    }
}

ccLight *ccCreateLight(const ccLightChunk *chunk) {
    if (chunk->type == LIGHT_DISTANT) {
        ccDistantLight *light = NEW(ccDistantLight);
        ccLight_construct(light, LIGHT_DISTANT, -1);
        light->vtable = &ccDistantLight_vtable;
        light->intensity = chunk->intensity;
        ccSetColor(&light->color, chunk->rgb, 1);
        return light;
    }
    if (chunk->type == LIGHT_OMNI) {
        ccOmniLight *light = NEW(ccOmniLight);
        ccLight_construct(light, LIGHT_OMNI, 0);
        light->vtable = &ccOmniLight_vtable;
        ccOmniLight_Init(light, chunk);
        return light;
    }
    ccDirectLight *light = NEW(ccDirectLight);
    beam_construct(light, chunk);
    return light;
}

void ccLightGrp_AddGrp(ccLightGrp *this, ccLight *light) {
    ccLight **link = &this->head;
    while (*link && (*link)->priority >= light->priority) link = &(*link)->next;
    light->next = *link;
    *link = light;
}

void ccLightGrp_DelGrp(ccLightGrp *this, ccLight *light) {
    ccLight **link = &this->head;
    while (*link && *link != light) link = &(*link)->next;
    if (*link) *link = light->next;
}
