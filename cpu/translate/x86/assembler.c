/* Collects encoded instructions, resolves their labels and installs them. */
#include "cpu/translate/x86/assembler.h"

#include <Zydis/Encoder.h>
#include <xxhash.h>

#include "src/base/os/os.h"

enum section { COMMON_PATHS, SIDE_PATHS, RARE_PATHS, SECTION_COUNT };

/* Limits on one piece of code, which are far above what the translators need. */
enum { SECTION_SIZE = MIB, LABEL_CAPACITY = 1 << 16, REFERENCE_CAPACITY = 1 << 17, DATA_LIMIT = 64 * KIB };
enum { CONSTANT_CAPACITY = 256, REMEMBERED_ENCODINGS = 8192 };

struct place {
    enum section section;
    u32 offset;
};

/* A distance to fill in: the last four bytes of the instruction that ends at `end`. */
struct reference {
    struct place end;
    struct operand target;
};

struct request {
    u64 mnemonic;
    struct operand operands[OPERAND_CAPACITY];
};

struct encoding {
    struct request request;
    u8 length, bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
};

struct assembler {
    struct code_memory memory;
    quadword *constants;
    unsigned constant_count;

    /* The piece of code in the making. */
    bool has_failed;
    enum section section;
    u32 lengths[SECTION_COUNT];
    unsigned label_count, reference_count;
    struct place labels[LABEL_CAPACITY];
    struct reference references[REFERENCE_CAPACITY];
    u8 bytes[SECTION_COUNT * SECTION_SIZE];
    const u8 *starts[SECTION_COUNT]; /* once it is finished */

    /* Translated code repeats itself, and looking an instruction up is much quicker than encoding it. */
    struct encoding encodings[REMEMBERED_ENCODINGS];
};

bool assembler_is_wanted(const struct settings *settings) {
    return !settings->no_translation && !settings->no_vectors && __builtin_cpu_supports("avx2") &&
           __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

struct assembler *assembler_create(size_t data_size, size_t code_size) {
    struct assembler *as = calloc(1, sizeof *as);
    if (!as || !code_memory_open(&as->memory, data_size, code_size)) {
        free(as);
        return NULL;
    }
    assembler_clear(as);
    return as;
}

void assembler_destroy(struct assembler *as) {
    if (as) code_memory_close(&as->memory);
    free(as);
}

void assembler_clear(struct assembler *as) {
    code_memory_clear(&as->memory);
    as->constants = code_memory_allocate(&as->memory, CONSTANT_CAPACITY * sizeof(quadword));
    as->constant_count = 0;
}

void assembler_use_large_pages(struct assembler *as) {
    os_move_to_large_pages(as->memory.code, as->memory.code_used);
}

bool assembler_has_room(const struct assembler *as) {
    return range_fits(as->memory.data_used, DATA_LIMIT, as->memory.data_size) &&
           range_fits(as->memory.code_used, sizeof as->bytes, as->memory.code_size);
}

void *assembler_allocate(struct assembler *as, size_t size) {
    return code_memory_allocate(&as->memory, size);
}

struct operand constant(struct assembler *as, quadword value) {
    unsigned index = 0;
    while (index < as->constant_count && memcmp(&as->constants[index], &value, sizeof value) != 0) index++;
    if (index == CONSTANT_CAPACITY) as->has_failed = true;
    else if (index == as->constant_count) as->constants[as->constant_count++] = value;
    return data(sizeof value, &as->constants[index]);
}

static struct place here(const struct assembler *as) {
    return (struct place){as->section, as->lengths[as->section]};
}

struct operand new_label(struct assembler *as) {
    if (as->label_count == LABEL_CAPACITY) as->has_failed = true;
    else as->label_count++;
    return (struct operand){OPERAND_LABEL, .value = as->label_count - 1};
}

void place_label(struct assembler *as, struct operand label) {
    as->labels[label.value] = here(as);
}

static struct operand begin_path(struct assembler *as, enum section section) {
    struct operand start = new_label(as);
    as->section = section;
    place_label(as, start);
    return start;
}

struct operand begin_rare_path(struct assembler *as) {
    return begin_path(as, RARE_PATHS);
}

struct operand begin_side_path(struct assembler *as) {
    return begin_path(as, SIDE_PATHS);
}

void end_rare_path(struct assembler *as) {
    as->section = COMMON_PATHS;
}

static bool is_distance(struct operand operand) {
    return operand.kind >= OPERAND_LABEL;
}

static void add_operand(ZydisEncoderRequest *request, struct operand operand) {
    ZydisEncoderOperand *added = &request->operands[request->operand_count++];
    if (operand.kind == OPERAND_LABEL && operand.size) operand.kind = OPERAND_DATA;
    switch (operand.kind) {
    case OPERAND_REGISTER:
        added->type = ZYDIS_OPERAND_TYPE_REGISTER;
        added->reg.value = operand.base;
        added->reg.is4 = request->operand_count == 4; /* a fourth register is encoded like an immediate */
        break;
    case OPERAND_MEMORY:
    case OPERAND_DATA:
        added->type = ZYDIS_OPERAND_TYPE_MEMORY;
        added->mem.base = operand.kind == OPERAND_DATA ? ZYDIS_REGISTER_RIP : operand.base;
        added->mem.index = operand.index;
        added->mem.scale = operand.scale;
        added->mem.displacement = operand.value;
        added->mem.size = operand.size;
        break;
    default:
        added->type = ZYDIS_OPERAND_TYPE_IMMEDIATE;
        added->imm.s = operand.value;
        if (is_distance(operand)) request->branch_width = ZYDIS_BRANCH_WIDTH_32;
    }
}

/* NULL for an instruction that does not exist. */
static const struct encoding *encode(struct assembler *as, const struct request *wanted) {
    struct encoding *encoding = &as->encodings[XXH3_64bits(wanted, sizeof *wanted) % REMEMBERED_ENCODINGS];
    if (memcmp(&encoding->request, wanted, sizeof *wanted) == 0) return encoding;

    ZydisEncoderRequest request = {
        .machine_mode = ZYDIS_MACHINE_MODE_LONG_64,
        .allowed_encodings = ZYDIS_ENCODABLE_ENCODING_LEGACY | ZYDIS_ENCODABLE_ENCODING_VEX,
        .mnemonic = (ZydisMnemonic)wanted->mnemonic,
    };
    for (unsigned i = 0; i < OPERAND_CAPACITY && wanted->operands[i].kind != OPERAND_NONE; i++)
        add_operand(&request, wanted->operands[i]);
    struct encoding fresh = {*wanted};
    ZyanUSize length = sizeof fresh.bytes;
    if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(&request, fresh.bytes, &length))) return NULL;
    fresh.length = (u8)length;
    *encoding = fresh;
    return encoding;
}

void assemble(struct assembler *as, ZydisMnemonic mnemonic, const struct operand operands[OPERAND_CAPACITY]) {
    struct request request = {mnemonic};
    const struct operand *target = NULL;
    for (unsigned i = 0; i < OPERAND_CAPACITY; i++) {
        request.operands[i] = operands[i];
        if (!is_distance(operands[i])) continue;
        target = &operands[i];
        request.operands[i].value = 0;
    }

    const struct encoding *encoding = encode(as, &request);
    u32 *length = &as->lengths[as->section];
    if (!encoding || !range_fits(*length, sizeof encoding->bytes, SECTION_SIZE) ||
        as->reference_count == REFERENCE_CAPACITY) {
        as->has_failed = true;
        return;
    }
    memcpy(&as->bytes[as->section * SECTION_SIZE + *length], encoding->bytes, sizeof encoding->bytes);
    *length += encoding->length;
    if (target) as->references[as->reference_count++] = (struct reference){here(as), *target};
}

static const u8 *address_of(const struct assembler *as, struct place place) {
    return as->starts[place.section] + place.offset;
}

const void *label_address(const struct assembler *as, struct operand label) {
    return address_of(as, as->labels[label.value]);
}

/* Puts the sections end to end, and fills in every distance. Returns the size. */
static size_t link_sections(struct assembler *as) {
    const u8 *start = code_memory_next(&as->memory);
    size_t size = 0;
    for (size_t section = 0; section < SECTION_COUNT; section++) {
        as->starts[section] = start + size;
        memmove(&as->bytes[size], &as->bytes[section * SECTION_SIZE], as->lengths[section]);
        size += as->lengths[section];
    }

    for (unsigned i = 0; i < as->reference_count; i++) {
        struct operand target = as->references[i].target;
        const u8 *end = address_of(as, as->references[i].end);
        uintptr_t to =
            target.kind == OPERAND_LABEL ? (uintptr_t)label_address(as, target) : (u64)target.value;
        store_u32(&as->bytes[end - start] - sizeof(u32), (u32)(to - (uintptr_t)end));
    }
    return size;
}

const void *assembler_finish(struct assembler *as) {
    bool is_installed = !as->has_failed && code_memory_install(&as->memory, as->bytes, link_sections(as));
    as->has_failed = false;
    as->label_count = as->reference_count = 0;
    memset(as->lengths, 0, sizeof as->lengths);
    return is_installed ? as->starts[COMMON_PATHS] : NULL;
}
