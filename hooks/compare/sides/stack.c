/* Each side keeps its locals where it likes. This follows where that is, and pairs the two sides' pointers.
 */
#include "hooks/compare/sides/comparison.h"

/* A stack's top may be the end of its memory. */
static flat_address flat_of_sp(const struct comparison *comparison, tw_address sp) {
    flat_address below = flat_of_address(comparison->memory, sp - 1);
    return below == NOWHERE ? NOWHERE : below + 1;
}

void stack_begin(struct comparison *comparison) {
    struct side *side = running_side(comparison);
    const struct side *original = &comparison->sides[SIDE_ORIGINAL];
    flat_address top = flat_of_sp(comparison, comparison->entry.sp);
    side->stacks[0] = (struct stack){top, top};
    side->stack_count = side == original ? 1 : original->stack_count;
    for (unsigned i = 1; i < side->stack_count; i++)
        side->stacks[i] = (struct stack){original->stacks[i].top, original->stacks[i].top};
}

static void switch_stack(struct comparison *comparison, flat_address sp) {
    struct side *side = running_side(comparison);
    unsigned index = 0;
    while (index < side->stack_count && (sp < side->stacks[index].low || sp > side->stacks[index].top))
        index++;
    /* A stack that was never used, such as that of half an address, makes room. */
    if (index == side->stack_count && index > 1 && side->stacks[index - 1].low == side->stacks[index - 1].top)
        side->stack_count = --index;
    if (index == side->stack_count && index < STACK_LIMIT)
        side->stacks[side->stack_count++] = (struct stack){sp, sp};
    comparison->trace.stack = index;
}

void stack_follow_original(struct comparison *comparison, bool is_step) {
    struct trace *trace = &comparison->trace;
    tw_address old = trace->sp, sp = trace->sp = cpu_get(comparison->cpu, REG_SP);
    flat_address flat = flat_of_sp(comparison, sp);
    if (sp - old < DEEPEST_STACK && sp <= comparison->entry.sp)
        trace->highest_sp = MAX(trace->highest_sp, sp);
    if (!is_step) return switch_stack(comparison, flat);
    if (trace->stack == STACK_LIMIT || flat == NOWHERE) return;
    struct stack *stack = &running_side(comparison)->stacks[trace->stack];
    if (stack->top - flat < DEEPEST_STACK) stack->low = MIN(stack->low, flat);
    if (sp - old < DEEPEST_STACK && sp - old <= flat)
        journal_undefine(&comparison->journal, (struct flat_range){flat - (sp - old), sp - old});
}

/* Its instructions are not traced, so it is taken to be on whichever of the original's stacks is nearest. */
void stack_follow_replacement(struct comparison *comparison) {
    struct side *side = running_side(comparison);
    flat_address sp = flat_of_sp(comparison, cpu_get(comparison->cpu, REG_SP));
    struct stack *nearest = NULL;
    for (struct stack *stack = side->stacks; stack < side->stacks + side->stack_count; stack++)
        if (stack->top - sp < (nearest ? nearest->top - sp : DEEPEST_STACK)) nearest = stack;
    if (nearest) nearest->low = MIN(nearest->low, sp);
}

bool is_in_frames(const struct comparison *comparison, enum side_id which, flat_address flat) {
    const struct side *side = &comparison->sides[which];
    for (unsigned i = 0; i < side->stack_count; i++)
        if (flat >= side->stacks[i].low && flat < side->stacks[i].top) return true;
    return false;
}

bool are_frame_pointers(const struct comparison *comparison, u32 original, u32 replacement) {
    return (original ^ replacement) >> FLAT_OFFSET_BITS == 0 &&
           has_frames(&comparison->sides[SIDE_REPLACEMENT]) &&
           is_in_frames(comparison, SIDE_ORIGINAL, flat_of_address(comparison->memory, original)) &&
           is_in_frames(comparison, SIDE_REPLACEMENT, flat_of_address(comparison->memory, replacement));
}

bool is_private_to_replacement(const struct comparison *comparison, tw_address address) {
    struct core *core = comparison->cpu->core;
    const struct ram *ram = core->ops->locate(core, address).ram;
    return (ram && flat_of(comparison->memory, ram, 0) == NOWHERE) ||
           is_in_frames(comparison, SIDE_REPLACEMENT, flat_of_address(comparison->memory, address));
}

void pairs_add(struct comparison *comparison, struct pointer_pair pair) {
    ARRAY_EACH(known, &comparison->pairs) {
        if (known->original != pair.original) continue;
        *known = pair;
        return;
    }
    comparison->journal.is_incomplete |= !array_push(&comparison->pairs, pair);
}

void pairs_forget(struct comparison *comparison, tw_address highest_sp) {
    flat_address left = flat_of_sp(comparison, highest_sp);
    for (size_t i = comparison->pairs.count; i-- > 0;) {
        const struct pointer_pair *pair = &comparison->pairs.items[i];
        if (pair->is_for_one_call || left - pair->original - 1 < DEEPEST_STACK)
            array_remove(&comparison->pairs, i);
    }
}

/* A pointer into the original's frames stands for all from there up to the next. Any other stands for the
 * range that starts at it. */
bool pairs_translate(const struct comparison *comparison, struct flat_range *range, tw_address *address) {
    bool is_local = is_in_frames(comparison, SIDE_ORIGINAL, range->start);
    const struct pointer_pair *nearest = NULL;
    ARRAY_EACH(pair, &comparison->pairs) {
        u32 distance = range->start - pair->original;
        if (pair->original > range->start) range->size = MIN(range->size, pair->original - range->start);
        else if (is_local ? !pair->is_for_one_call && distance < DEEPEST_STACK : distance == 0)
            nearest = nearest && nearest->original > pair->original ? nearest : pair;
    }
    const struct side *original = &comparison->sides[SIDE_ORIGINAL];
    for (unsigned i = 0; i < original->stack_count; i++) {
        flat_address edge = is_local ? original->stacks[i].top : original->stacks[i].low;
        if (edge > range->start) range->size = MIN(range->size, edge - range->start);
    }
    *address = nearest ? nearest->replacement + (range->start - nearest->original)
                       : flat_to_address(comparison->memory, range->start);
    return nearest || !is_local;
}
