/* A machine's replacements, whichever CPU they are on, and whether those in compare mode have been compared.
 */
#include <inttypes.h>
#include <strings.h>

#include "hooks/compare/compare.h"
#include "hooks/objects/replacements.h"
#include "src/api/machine.h"

tw_function *tw_function_by_index(tw_machine *machine, size_t index) {
    return function_by_index(&machine->bench, index);
}

tw_function *tw_find_function(tw_machine *machine, const char *name, tw_error *error) {
    return function_find(&machine->bench, name, error);
}

bool tw_set_mode(tw_machine *machine, const char *name, tw_mode mode, tw_error *error) {
    if (strcasecmp(name, "all") != 0) {
        tw_function *function = tw_find_function(machine, name, error);
        return function && tw_function_set_mode(function, mode, error);
    }
    const tw_function *refused = NULL;
    size_t count = 0;
    ARRAY_EACH(item, &machine->bench.functions) {
        tw_function *function = *item;
        if (function->is_superseded || function->is_stub ||
            (mode == TW_ON && function->replacement.compare_only))
            continue;
        if (function->status.refusal) {
            refused = function;
            continue;
        }
        bool was_named = function->status.mode == TW_COMPARE && !function->is_one_of_all;
        if (!tw_function_set_mode(function, mode, error)) return false;
        function->is_one_of_all = !was_named;
        count++;
    }
    if (count || mode == TW_OFF) return true;
    return refused ? fail(error, "no replacement can be used; %s: %s", refused->name, refused->refusal)
                   : fail(error, "this program has no replacements: load a title or a plugin that has some");
}

void tw_defer_verdicts(tw_machine *machine, bool defers) {
    machine->bench.defers_verdicts = defers;
    workbench_end_run(&machine->bench);
}

static void explain_unchecked(const tw_function_status *status, byte_array *reasons) {
    tw_skip_reason commonest = 0;
    for (tw_skip_reason reason = 0; reason < TW_SKIP_REASON_COUNT; reason++)
        if (status->skips[reason] > status->skips[commonest]) commonest = reason;
    if (!status->skipped) bytes_printf(reasons, "\n%s was not compared: it was never called", status->name);
    else
        bytes_printf(reasons, "\n%s was not compared: %" PRIu64 " call%s skipped, because %s", status->name,
                     status->skipped, status->skipped == 1 ? " was" : "s were",
                     tw_skip_reason_name(commonest));
}

static void find_uncompared(tw_machine *machine, byte_array *reasons) {
    bool wants_any = false, has_any = false;
    ARRAY_EACH(item, &machine->bench.functions) {
        const tw_function_status *status = &(*item)->status;
        bool is_owed = (*item)->is_owed_a_verdict && !(*item)->is_superseded;
        if (status->mode != TW_COMPARE && !is_owed) continue;
        wants_any = true;
        has_any |= status->compared != 0;
        if (!status->compared && (status->skipped || is_owed || !(*item)->is_one_of_all))
            explain_unchecked(status, reasons);
    }
    if (wants_any && !has_any && !reasons->count)
        bytes_printf(reasons, "\nnothing was compared: no function that has a replacement was called");
}

static void find_unbound_objects(const struct object_set *set, byte_array *reasons) {
    if (!set || set->linker.is_partial) return;
    ARRAY_EACH(object, &set->linker.objects)
        if (object_is_unbound(*object))
            bytes_printf(reasons, "\na plugin bound to nothing; the program has none of the functions of %s",
                         (*object)->name);
}

static void find_unbound(tw_machine *machine, byte_array *reasons) {
    const char *place;
    for (size_t i = 0; tw_iop(machine) && (place = tw_waiting_place(tw_iop(machine), i)); i++)
        bytes_printf(reasons, "\nno IOP module that was loaded has %s", place);
    ARRAY_EACH(title, &machine->titles) {
        const tw_function *refused = NULL;
        bool is_bound =
            machine->capture || *title == builtin_title_named((*title)->name ? (*title)->name : "");
        ARRAY_EACH(function, &machine->bench.functions) {
            if ((*function)->plugin != *title) continue;
            if ((*function)->status.refusal) refused = *function;
            else is_bound = true;
        }
        if (refused && !is_bound)
            bytes_printf(reasons, "\na plugin bound to nothing; %s: %s", refused->name, refused->refusal);
    }
}

bool tw_check_compared(tw_machine *machine, tw_error *error) {
    if (workbench_is_busy(&machine->bench))
        return fail(error, "comparisons cannot be checked inside a callback");
    compare_look_ahead(&machine->bench);
    compare_settle(&machine->bench, true);
    byte_array reasons = {0};
    find_unbound(machine, &reasons);
    find_unbound_objects(tw_main_cpu(machine)->objects, &reasons);
    find_uncompared(machine, &reasons);
    bool is_checked = !reasons.count || fail(error, "%s", (char *)reasons.items + 1);
    array_free(&reasons);
    return is_checked;
}
