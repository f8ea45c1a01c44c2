/* A machine that is opened from a capture, and comparing its call again. */
#include "src/api/captures/replay.h"

#include <stdio.h>
#include <strings.h>

#include "hooks/compare/compare.h"
#include "src/api/captures/format.h"
#include "src/api/machine.h"
#include "src/base/suggest.h"
#include "src/media/programs/blank.h"

enum { LOOSE_STACK = 64 * KIB };

bool is_capture(const u8 *bytes, size_t size) {
    return container_is(&capture_format, bytes, size);
}

struct capture *capture_parse(const char *name, const u8 *bytes, size_t size, tw_error *error) {
    struct capture *capture = calloc(1, sizeof *capture);
    if (capture ? (capture->fields = container_read(&capture_format, name, bytes, size, error)) != NULL
                : fail_memory(error)) {
        struct state state = state_for_reading(capture->fields, error);
        captured_call_state(&capture->call, &state);
        if (!state.failed) return capture;
        fail_within(error, "%s", name);
    }
    capture_free(capture);
    return NULL;
}

bool capture_open(tw_machine *machine, const char *name, const u8 *bytes, size_t size, tw_error *error) {
    const struct capture *capture = machine->capture = capture_parse(name, bytes, size, error);
    if (!capture) return false;
    machine->host.settings.floats = capture->call.floats;
    machine->program.console = capture->call.console;
    return (capture->call.console == CONSOLE_PS1 ? blank_psx_exe : blank_elf)(&machine->program.executable) ||
           fail_memory(error);
}

static bool load_names(tw_machine *machine, tw_cpu *cpu, tw_error *error) {
    const struct captured_call *call = &machine->capture->call;
    ARRAY_EACH(setting, &call->settings)
        if (!settings_put(&machine->settings, setting->key, setting->value, error)) return false;
    ARRAY_EACH(symbol, &call->symbols) {
        struct symbol_definition definition = {symbol->name, symbol->address, symbol->size,
                                               symbol->is_function, symbol->is_alias};
        if (!symbols_add(cpu->symbols, &definition, error)) return false;
    }
    return true;
}

bool capture_load_registers(struct capture *capture, tw_cpu *cpu, tw_error *error) {
    cpu->core->clock->now = capture->call.time;
    cpu->core->waiting = false; /* as a fresh IOP is */
    fields_fill_in(capture->fields, tw_cpu_machine(cpu)->power_on);
    struct state state = state_for_reading(capture->fields, error);
    captured_cpu_state(&capture->call, cpu->core, &state);
    bool loaded = state_finish(&state);
    field_remove(capture->fields);
    capture->fields = NULL;
    return loaded;
}

bool capture_load_memory(struct capture *capture, tw_cpu *cpu, tw_error *error) {
    const struct captured_call *call = &capture->call;
    struct flat_memory memory;
    flat_memory_init(&memory, cpu);
    if (!call_recording_is_sound(&call->recording, &memory)) return fail(error, "its recording is damaged");
    for (size_t i = 0; i < call->line_addresses.count; i++) {
        tw_address address = call->line_addresses.items[i];
        if (!tw_write(cpu, address, call->line_bytes.items + i * LINE_SIZE, LINE_SIZE, error)) return false;
        const u8 *held = tw_view(cpu, address, 1, NULL);
        if (!map_put(&capture->lines, (uintptr_t)held, cpu)) return fail_memory(error);
    }
    return true;
}

bool capture_install(tw_machine *machine, const char *title_name, tw_error *error) {
    struct capture *capture = machine->capture;
    tw_cpu *cpu = &machine->bench.cpus[capture->call.cpu];
    cpu->gp = capture->call.gp;
    machine->bench.notes_reads = true;
    if (!load_names(machine, cpu, error) || !capture_load_registers(capture, cpu, error) ||
        !capture_load_memory(capture, cpu, error))
        return fail_within(error, "%s", machine->program.path);
    const tw_title *title = builtin_title_named(title_name ? title_name : capture->call.title);
    if (!title && title_name && strcasecmp(title_name, "none") != 0)
        return fail(error, "'%s' is no built-in title, and a capture takes no profile", title_name);
    return !title || machine_bind_title(machine, title, error);
}

const char *tw_captured_function(tw_machine *machine) {
    return machine->capture ? machine->capture->call.function : NULL;
}

/* A replacement that has changed since the capture may look at memory that the capture left out. */
static bool check_memory_is_held(const struct capture *capture, const struct comparison *comparison,
                                 tw_error *error) {
    flat_address stack = comparison->sides[SIDE_ORIGINAL].stacks[0].top;
    ARRAY_EACH(line, &comparison->journal.lines) {
        if (map_get(&capture->lines, (uintptr_t)flat_bytes(comparison->memory, line->start)) ||
            stack - line->start < LOOSE_STACK || line->start < kernel_size(comparison->cpu))
            continue;
        return fail_guest(
            error, "the call used memory near 0x%08x that the capture does not hold, and that reads as zeros",
            flat_to_address(comparison->memory, line->start));
    }
    return true;
}

/* A capture knows few names, so a plugin's other replacements do not bind. Nor does a misspelt one, which
 * would leave a built-in replacement to pass in its place. */
static bool check_spelling(tw_machine *machine, const tw_function *chosen, tw_error *error) {
    ARRAY_EACH(other, &machine->bench.functions) {
        struct suggestions near = {.wanted = (*other)->name};
        if (!(*other)->status.refusal || (*other)->is_superseded ||
            (*other)->status.title == chosen->status.title ||
            !builtin_title_named(chosen->status.title ? chosen->status.title : ""))
            continue;
        suggest(&near, chosen->name);
        if (near.names[0])
            return fail(error,
                        "the plugin's %s bound to nothing, and the built-in %s would be checked in its place",
                        (*other)->name, chosen->name);
    }
    return true;
}

bool tw_replay(tw_machine *machine, bool *matched, tw_error *error) {
    if (!machine->capture) return fail(error, "%s is not a capture", machine->program.path);
    tw_cpu *cpu = &machine->bench.cpus[machine->capture->call.cpu];
    const char *name = machine->capture->call.function;
    tw_function *function = function_at(cpu, cpu_get(cpu, REG_PC));
    if (!function && !(function = tw_find_function(machine, name, NULL)))
        return fail(error, "%s is a call of %s, which has no replacement: load the plugin that has it",
                    machine->program.path, name);
    if (!check_spelling(machine, function, error) || !tw_function_set_mode(function, TW_COMPARE, error))
        return false;
    const struct captured_call *captured = &machine->capture->call;
    function->status.calls++;
    struct compared_call *call =
        compare_alone(function, captured->has_recording ? &captured->recording : NULL, &captured->liveness);
    if (!call) return fail_memory(error);
    tw_error absence;
    if (call->verdict != VERDICT_SKIPPED &&
        !check_memory_is_held(machine->capture, &call->comparison, &absence)) {
        snprintf(function->warning, sizeof function->warning, "%.500s", absence.message);
        function->status.warning = function->warning;
        if (call->verdict == VERDICT_MATCH)
            return fail_guest(error, "the call of %s could not be compared: %s", name, absence.message);
    }
    compare_count(call);
    *matched = call->verdict == VERDICT_MATCH;
    return call->verdict != VERDICT_SKIPPED || fail_guest(error, "the call of %s could not be compared: %s",
                                                          name, tw_skip_reason_name(call->skip));
}

void capture_free(struct capture *capture) {
    if (!capture) return;
    captured_call_free(&capture->call);
    field_remove(capture->fields);
    map_free(&capture->lines);
    free(capture);
}
