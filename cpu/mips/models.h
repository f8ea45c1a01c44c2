/* The two CPUs, for code that reads instructions without a core to run them. */
#pragma once

#include "cpu/mips/engine.h"

extern const struct mips_model r5900_model, r3000_model;

static inline const struct mips_model *mips_model_of(enum core_kind kind) {
    return kind == CORE_R5900 ? &r5900_model : &r3000_model;
}
