/* What each instruction does, in plain C. */
#pragma once

#include "cpu/vu/instructions.h"
#include "src/base/host.h"

/* upper.c */
vu_handler vu_add, vu_subtract, vu_multiply, vu_multiply_add, vu_multiply_subtract, vu_max, vu_min, vu_abs,
    vu_to_fixed, vu_from_fixed, vu_clip;

/* lower.c */
vu_handler vu_nop, vu_reserved, vu_load_i, vu_move, vu_mfir, vu_mtir, vu_lq, vu_lqi, vu_lqd, vu_sq, vu_sqi,
    vu_sqd, vu_ilw, vu_isw, vu_iadd, vu_isub, vu_iand, vu_ior, vu_iaddi, vu_isubi, vu_div, vu_sqrt, vu_rsqrt,
    vu_rinit, vu_rxor, vu_rget, vu_rnext, vu_xtop, vu_xitop, vu_xgkick;

/* control.c */
vu_handler vu_fceq, vu_fcand, vu_fcor, vu_fcget, vu_fcset, vu_fseq, vu_fsand, vu_fsor, vu_fsset, vu_fmeq,
    vu_fmand, vu_fmor, vu_branch, vu_jump, vu_ibeq, vu_ibne, vu_ibltz, vu_ibgtz, vu_iblez, vu_ibgez,
    vu_callms, vu_callmsr;

/* efu.c */
vu_handler vu_mfp, vu_esadd, vu_ersadd, vu_eleng, vu_erleng, vu_eatan, vu_eatanxy, vu_eatanxz, vu_esum,
    vu_esqrt, vu_ersqrt, vu_ercpr, vu_esin, vu_eexp;

/* The handler that does the same on the host's vectors, or `plain` itself if there is none to use. */
vu_handler *vu_vector_handler(vu_handler *plain, const struct settings *settings);
