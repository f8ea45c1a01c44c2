#include "src/api/machine.h"

tw_cpu *tw_program_cpu(tw_machine *machine) {
    return machine->program.is_irx ? tw_iop(machine) : tw_main_cpu(machine);
}

tw_address tw_entry_point(tw_machine *machine) {
    return machine->program.entry;
}
