/* Drives walker.elf through the library. */
#include <stdio.h>
#include <stdlib.h>
#include <twinstep.h>

static tw_error error;

static void require(bool succeeded) {
    if (succeeded) return;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

static void count(tw_cpu *cpu, void *total) {
    ++*(unsigned *)total;
}

static void keep_value(tw_cpu *cpu, const tw_access *access, void *value) {
    *(unsigned *)value = (unsigned)access->after;
}

static void add_wrongly(tw_cpu *cpu, void *user) {
    tw_return(cpu, tw_argument(cpu, 0) - tw_argument(cpu, 1));
}

static void call_and_hook(tw_machine *machine, tw_cpu *cpu) {
    tw_result sum;
    require(tw_call_named(cpu, "add", (tw_value[]){TW_VALUE(40), TW_VALUE(2)}, 2, &sum, &error));

    unsigned walks = 0, steps = 0;
    tw_hook *hook = tw_hook_at(cpu, "walk", count, &walks, &error);
    tw_hook *watch = tw_watch(cpu, "hero", 4, TW_WATCH_WRITE, keep_value, &steps, &error);
    require(hook && watch && tw_run(machine, 4) == TW_STOP_FRAMES);
    tw_unhook(hook);
    tw_unhook(watch);
    printf("sum %u, walks %u, steps %u, red %u\n", sum.integer.u32[0], walks, steps,
           tw_frame(machine).rgb[0]);
}

static void compare_and_go_back(tw_machine *machine, tw_cpu *cpu) {
    uint64_t hash = tw_state_hash(machine);
    tw_snapshot *snapshot = tw_take_snapshot(machine, &error);
    tw_function *add =
        tw_replace(cpu, &(tw_replacement){.where = "add", .native = add_wrongly}, TW_COMPARE, &error);
    require(snapshot && add && tw_run(machine, 2) == TW_STOP_FRAMES);
    const tw_mismatch *first = tw_mismatch_by_index(machine, 0);
    printf("%u mismatches, first %u for %u\n", (unsigned)tw_status_of(add)->mismatches,
           (unsigned)first->native, (unsigned)first->original);
    require(tw_restore(machine, snapshot, &error) && tw_state_hash(machine) == hash);
    tw_snapshot_free(snapshot);
}

int main(void) {
    tw_options options = TW_OPTIONS;
    options.timing = TW_TIMING_FAST;
    tw_machine *machine = tw_open("walker.elf", &options, &error);
    require(machine);
    call_and_hook(machine, tw_main_cpu(machine));
    compare_and_go_back(machine, tw_main_cpu(machine));
    tw_close(machine);
    return EXIT_SUCCESS;
}
