#include "cpu/mips/translate.h"

void mips_fuse(struct op *ops, u32 count) {}
