/* Captured calls: writing them as they are compared, and replaying one (docs/formats.md). */
#include <ctype.h>
#include <inttypes.h>

#include "hooks/compare/compare.h"
#include "hooks/compare/rehearsal.h"
#include "src/api/container.h"
#include "src/api/machine.h"
#include "src/base/file.h"
#include "src/media/blank.h"

enum { DEFAULT_CAPTURE_LIMIT = 100, NAME_CAPACITY = 600, LOOSE_STACK = 64 * KIB };

static const struct container_format capture_format = {"twinstep call", "capture", 1, 128 * MIB};

struct capturing {
    char *folder;
    bool mismatches_only;
    unsigned limit;
    u64 written;
    tw_error failure;
};

struct capture_header {
    u8 console, cpu, floats;
    u32 gp;
    char function[NAME_CAPACITY], title[NAME_CAPACITY];
};

struct capture {
    struct capture_header header;
    byte_array body;
    struct state rest; /* of the body, after the header */
    struct map lines;  /* that it holds, by host address */
};

static void walk_header(struct capture_header *header, struct state *state) {
    STATE_INDEX(state, header->console, CONSOLE_PS1 + 1);
    STATE_INDEX(state, header->cpu, header->console == CONSOLE_PS1 ? 1 : CPU_COUNT);
    STATE_INDEX(state, header->floats, FLOATS_TRUNCATE + 1);
    STATE_FIELD(state, header->gp);
    state_string(state, header->function, sizeof header->function);
    state_string(state, header->title, sizeof header->title);
}

/* Each item of a list comes after a flag that is true, and the list ends with one that is false. */
static bool walk_more(struct state *state, bool is_more) {
    STATE_FIELD(state, is_more);
    return is_more;
}

static void walk_symbol(struct state *state, struct symbol_definition *symbol) {
    state_string(state, (char *)symbol->name, NAME_CAPACITY);
    STATE_FIELD(state, symbol->address);
    STATE_FIELD(state, symbol->size);
    STATE_FIELD(state, symbol->is_function);
    STATE_FIELD(state, symbol->is_alias);
}

/* Writing */

static void mark_symbol(tw_cpu *cpu, tw_address address, struct map *touched) {
    struct symbol *symbol = symbol_at(cpu, address);
    if (symbol) map_put(touched, (uintptr_t)symbol, symbol);
}

static void mark_symbols_touched(tw_cpu *cpu, struct map *touched) {
    mark_symbol(cpu, cpu->rehearsal->caller, touched);
    ARRAY_EACH(line, &cpu->rehearsal->journal.lines) {
        tw_address address;
        if (!cpu_address_of(cpu, line->ram, line->offset, &address)) continue;
        for (u32 offset = 0; offset < LINE_SIZE; offset += 4) mark_symbol(cpu, address + offset, touched);
    }
}

static void save_symbols(tw_cpu *cpu, struct state *state) {
    struct map touched = {0};
    mark_symbols_touched(cpu, &touched);
    ARRAY_EACH(item, &cpu->symbols.symbols) {
        const struct symbol *symbol = *item;
        const tw_symbol *shown = &symbol->shown;
        if (!(symbol->was_resolved || map_get(&touched, (uintptr_t)symbol)) ||
            !overlay_is_loaded(cpu, symbol->overlay))
            continue;
        walk_more(state, true);
        walk_symbol(state, &(struct symbol_definition){shown->name, shown->address, shown->size,
                                                       shown->is_function, symbol->is_alias});
    }
    walk_more(state, false);
    map_free(&touched);
}

static void save_call(tw_machine *machine, const tw_function *function, struct state *state) {
    tw_cpu *cpu = function->status.cpu;
    struct capture_header header = {(u8)machine->program.console, (u8)cpu->id,
                                    (u8)machine->host.settings.floats, cpu->gp};
    snprintf(header.function, sizeof header.function, "%s", function->name);
    snprintf(header.title, sizeof header.title, "%s",
             machine->titles.count ? machine->titles.items[0]->name : "");
    walk_header(&header, state);
    ARRAY_EACH(setting, &machine->settings) {
        walk_more(state, true);
        state_string(state, setting->key, NAME_CAPACITY);
        state_string(state, setting->value, NAME_CAPACITY);
    }
    walk_more(state, false);
    save_symbols(cpu, state);
    STATE_FIELD(state, cpu->core->clock->now);
    cpu->core->ops->state(cpu->core, state);
    ARRAY_EACH(line, &cpu->rehearsal->journal.lines) {
        tw_address address;
        if (is_kernel_memory(cpu, line->ram, line->offset) ||
            !cpu_address_of(cpu, line->ram, line->offset, &address))
            continue;
        walk_more(state, true);
        STATE_FIELD(state, address);
        STATE_FIELD(state, line->before);
    }
    walk_more(state, false);
}

static bool write_capture(tw_machine *machine, const tw_function *function, tw_error *error) {
    byte_array body = {0}, path = {0};
    struct state state = state_for_saving(&body, error);
    save_call(machine, function, &state);
    bool is_named = bytes_printf(&path, "%s/", machine->capturing->folder);
    for (const char *letter = function->name; *letter; letter++)
        is_named &= bytes_printf(&path, "%c", isalnum((u8)*letter) ? *letter : '_');
    is_named &= bytes_printf(&path, "-%06" PRIu64 ".twcall", function->status.calls);
    bool written = (is_named || fail_memory(error)) && state_finish(&state) &&
                   container_write(&capture_format, (char *)path.items, &body, error);
    array_free(&body);
    array_free(&path);
    return written;
}

void capture_compared_call(tw_machine *machine, tw_function *function, bool matched) {
    struct capturing *capturing = machine->capturing;
    if (!capturing || !capturing->folder || (matched && capturing->mismatches_only) ||
        function->captured >= capturing->limit || capturing->failure.kind != TW_ERROR_NONE)
        return;
    function->captured++;
    capturing->written += write_capture(machine, function, &capturing->failure);
}

bool tw_capture_calls(tw_machine *machine, const char *folder, bool mismatches_only, unsigned limit,
                      tw_error *error) {
    if (folder && !folder_make(folder, error)) return false;
    if (!machine->capturing && !(machine->capturing = calloc(1, sizeof *machine->capturing)))
        return fail_memory(error);
    struct capturing *capturing = machine->capturing;
    free(capturing->folder);
    capturing->folder = folder ? strdup(folder) : NULL;
    capturing->mismatches_only = mismatches_only;
    capturing->limit = limit ? limit : DEFAULT_CAPTURE_LIMIT;
    machine->bench.notes_reads = capturing->folder || machine->capture;
    return !folder || capturing->folder || fail_memory(error);
}

bool tw_capture_status(tw_machine *machine, uint64_t *written, tw_error *error) {
    const struct capturing *capturing = machine->capturing;
    *written = capturing ? capturing->written : 0;
    if (!capturing || capturing->failure.kind == TW_ERROR_NONE) return true;
    if (error) *error = capturing->failure;
    return false;
}

/* Replaying */

bool is_capture(const u8 *bytes, size_t size) {
    return container_is(&capture_format, bytes, size);
}

bool capture_open(tw_machine *machine, const char *name, const u8 *bytes, size_t size, tw_error *error) {
    struct capture *capture = machine->capture = calloc(1, sizeof *capture);
    if (!capture) return fail_memory(error);
    if (!container_unpack(&capture_format, name, bytes, size, &capture->body, error)) return false;
    capture->rest = state_for_loading(capture->body.items, capture->body.count, error);
    walk_header(&capture->header, &capture->rest);
    if (capture->rest.failed) return fail_within(error, "%s", name);
    machine->host.settings.floats = capture->header.floats;
    machine->program.console = capture->header.console;
    return (capture->header.console == CONSOLE_PS1 ? blank_psx_exe
                                                   : blank_elf)(&machine->program.executable) ||
           fail_memory(error);
}

static bool load_names(tw_machine *machine, tw_cpu *cpu, struct state *state) {
    char name[NAME_CAPACITY], value[NAME_CAPACITY];
    while (walk_more(state, false)) {
        state_string(state, name, sizeof name);
        state_string(state, value, sizeof value);
        if (!settings_put(&machine->settings, name, value, state->error)) return false;
    }
    while (walk_more(state, false)) {
        struct symbol_definition symbol = {name};
        walk_symbol(state, &symbol);
        if (!symbols_add(&cpu->symbols, &symbol, state->error)) return false;
    }
    return true;
}

static bool load_call(tw_machine *machine, tw_cpu *cpu, struct state *state) {
    if (!load_names(machine, cpu, state)) return false;
    STATE_INDEX(state, cpu->core->clock->now, NEVER / 2);
    cpu->core->ops->state(cpu->core, state);
    while (walk_more(state, false)) {
        tw_address address;
        u8 line[LINE_SIZE];
        STATE_FIELD(state, address);
        STATE_FIELD(state, line);
        if (!tw_write(cpu, address, line, sizeof line, state->error)) return false;
        const u8 *held = tw_view(cpu, address, 1, NULL);
        if (!map_put(&machine->capture->lines, (uintptr_t)held, cpu)) return fail_memory(state->error);
    }
    return state_finish(state);
}

bool capture_install(tw_machine *machine, const char *title_name, tw_error *error) {
    struct capture *capture = machine->capture;
    tw_cpu *cpu = &machine->bench.cpus[capture->header.cpu];
    cpu->gp = capture->header.gp;
    machine->bench.notes_reads = true;
    if (!load_call(machine, cpu, &capture->rest)) return fail_within(error, "%s", machine->program.path);
    const tw_title *title = builtin_title_named(title_name ? title_name : capture->header.title);
    return !title || machine_bind_title(machine, title, error);
}

const char *tw_captured_function(tw_machine *machine) {
    return machine->capture ? machine->capture->header.function : NULL;
}

/* A replacement that has changed since the capture may look at memory that the capture left out. */
static void warn_of_absent_memory(const struct capture *capture, tw_function *function) {
    tw_cpu *cpu = function->status.cpu;
    ARRAY_EACH(line, &cpu->rehearsal->journal.lines) {
        u32 depth = rehearsal_stack_depth(cpu->rehearsal, line->ram, line->offset);
        tw_address address;
        if (map_get(&capture->lines, (uintptr_t)(line->ram->bytes + line->offset)) ||
            (depth && depth < LOOSE_STACK) || is_kernel_memory(cpu, line->ram, line->offset) ||
            !cpu_address_of(cpu, line->ram, line->offset, &address))
            continue;
        snprintf(function->warning, sizeof function->warning,
                 "the call used memory near 0x%08x that the capture does not hold, and that reads as zeros",
                 address);
        function->status.warning = function->warning;
        return;
    }
}

bool tw_replay(tw_machine *machine, bool *matched, tw_error *error) {
    if (!machine->capture) return fail(error, "%s is not a capture", machine->program.path);
    tw_cpu *cpu = &machine->bench.cpus[machine->capture->header.cpu];
    const char *name = machine->capture->header.function;
    tw_function *function = function_at(cpu, cpu_get(cpu, REG_PC));
    if (!function && !(function = tw_find_function(machine, name, NULL)))
        return fail(error, "%s is a call of %s, which has no replacement: load the plugin that has it",
                    machine->program.path, name);
    if (!tw_function_set_mode(function, TW_COMPARE, error)) return false;
    function->status.calls++;
    enum verdict verdict = compare_call(function);
    compare_record(function, verdict);
    if (verdict == VERDICT_SKIPPED)
        return fail_guest(error, "the call of %s could not be compared: %s", name,
                          cpu->rehearsal ? tw_skip_reason_name(cpu->rehearsal->skip) : "out of memory");
    warn_of_absent_memory(machine->capture, function);
    *matched = verdict == VERDICT_MATCH;
    return true;
}

void machine_free_captures(tw_machine *machine) {
    if (machine->capturing) free(machine->capturing->folder);
    if (machine->capture) {
        array_free(&machine->capture->body);
        map_free(&machine->capture->lines);
    }
    free(machine->capturing);
    free(machine->capture);
}
