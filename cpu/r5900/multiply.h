/* The instructions that use HI and LO. */
#pragma once

#include "cpu/mips/instruction.h"

/* clang-format off */
/* Each has a twin, named with a 1, for the second unit and the upper halves of HI and LO. */
#define SCALAR_MULTIPLY_OPERATIONS(X) \
    X(mfhi) X(mthi) X(mflo) X(mtlo) X(mult) X(multu) X(madd) X(maddu) X(div) X(divu)

#define PARALLEL_MULTIPLY_OPERATIONS(X) \
    X(pmfhi) X(pmflo) X(pmthi) X(pmtlo) X(pmthl_lw) \
    X(pmfhl_lw) X(pmfhl_uw) X(pmfhl_slw) X(pmfhl_lh) X(pmfhl_sh) \
    X(pmultw) X(pmultuw) X(pmaddw) X(pmadduw) X(pmsubw) \
    X(pmulth) X(pmaddh) X(pmsubh) X(phmadh) X(phmsbh) X(pdivw) X(pdivuw) X(pdivbw)
/* clang-format on */

#define DECLARE_ONE(name) HANDLER(r5900_##name);
#define DECLARE_TWINS(name) DECLARE_ONE(name) DECLARE_ONE(name##1)
SCALAR_MULTIPLY_OPERATIONS(DECLARE_TWINS)
PARALLEL_MULTIPLY_OPERATIONS(DECLARE_ONE)
