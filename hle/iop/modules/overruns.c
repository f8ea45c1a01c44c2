/* Names the module that overran a block, and the one that the block belongs to. */
#include "hle/iop/modules/overruns.h"

#include <stdio.h>

#include "hle/iop/common/context.h"
#include "hle/iop/kernel/memory.h"
#include "hle/iop/modules/modules.h"

struct phrase {
    char text[IRX_NAME_SIZE + 48];
};

static struct phrase describe_code(struct iop *iop, u32 address) {
    const struct module *module = iop_module_find(iop, (u32)iop_module_find_by_address(iop, address));
    struct phrase phrase;
    if (!module) snprintf(phrase.text, sizeof phrase.text, "the code at 0x%08x", address);
    else
        snprintf(phrase.text, sizeof phrase.text, "module %s (at +0x%x)",
                 *module->name ? module->name : "with no name", address - module->base);
    return phrase;
}

/* In a kernel call, such as memcpy, the caller is to blame. */
static struct phrase describe_writer(struct iop *iop, enum actor actor) {
    if (actor == ACTOR_CPU) return describe_code(iop, core_get32(iop->core, REG_PC));
    if (actor == ACTOR_KERNEL && iop->caller) return describe_code(iop, iop->caller);
    return actor == ACTOR_NATIVE ? (struct phrase){"native code"} : (struct phrase){"a transfer"};
}

void iop_report_overrun(void *context, const struct ram_access *access) {
    struct iop *iop = context;
    const struct used_block *block = iop_memory_find_padding(iop, access->offset, access->size);
    if (!block || iop->host->is_dry_run) return;
    bool *was_told = &iop->told_overruns[block->address / MEMORY_UNIT % COUNT_OF(iop->told_overruns)];
    if (*was_told) return;
    *was_told = true;
    struct phrase writer = describe_writer(iop, access->actor);
    struct phrase owner = block->owner ? describe_code(iop, block->owner) : (struct phrase){"the EE"};
    host_warn(iop->host, "IOP: %s wrote into the padding after the %u bytes at 0x%08x, which %s allocated",
              writer.text, block->size, block->address, owner.text);
}
