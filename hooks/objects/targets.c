/* Works out what a relocation refers to. */
#include <elf.h>

#include "hooks/analysis/pointers.h"
#include "hooks/objects/linker.h"
#include "src/base/suggest.h"

enum { LARGEST_ELEMENT = 64 };

struct piece *piece_referred_to(const struct object *object, const struct relocation *relocation) {
    const struct object_symbol *symbol = &object->symbols.items[relocation->symbol];
    if (!symbol->section) return NULL;
    /* A branch counts from its delay slot, so its addend is 4 less than the offset that it means. */
    s64 addend = (s64)relocation->addend + (relocation->type == R_MIPS_PC16 ? 4 : 0);
    return piece_at(symbol->section, symbol->value + (symbol->type == STT_SECTION ? addend : 0));
}

/* If the address that an instruction builds is only the end of a loop: the step of the loop's pointer. */
static s32 loop_step(const struct linker *linker, const struct piece *function, u32 built_at, unsigned end) {
    struct instruction_facts use = {0};
    u32 words = function->size / 4, at = built_at;
    for (u32 i = 1; i < words && !bit(use.reads, end); i++) {
        at = function->offset + (built_at - function->offset + 4 * i) % (4 * words);
        use = piece_instruction(linker, function, at);
    }
    if (!bit(use.reads, end) || (use.flow != FLOW_BRANCH && strcmp(use.name, "sltu") != 0)) return 0;
    s32 step = 0;
    u32 nearest = UINT32_MAX;
    EACH_OFFSET_OF(other, function) {
        struct instruction_facts facts = piece_instruction(linker, function, other);
        u32 distance = other > at ? other - at : at - other;
        if (facts.adds_immediate && facts.base == facts.data_register && facts.base != end &&
            bit(use.reads, facts.base) && !relocation_at(function->section, other) && distance < nearest)
            step = facts.immediate, nearest = distance;
    }
    return step;
}

/* An assembler turns `array + 40` into an offset in the section, which may lie in the next variable. The
 * two need not be neighbours in the program, so the way that the address is used has to say which it is. */
static struct piece *piece_meant(struct linker *linker, const struct piece *function,
                                 const struct relocation *relocation, struct piece *piece) {
    u32 low_at = relocation->type == R_MIPS_HI16 ? relocation->other_half : relocation->offset;
    struct instruction_facts low = piece_instruction(linker, function, low_at);
    if (!low.adds_immediate || piece->section->pieces.count == 1) return piece;
    s32 step = loop_step(linker, function, low_at, low.data_register);
    if (step) return piece_at(piece->section, (s64)relocation->addend - step);

    /* A loop may also start one element before its array. */
    struct piece *next = piece_at(piece->section, (s64)relocation->addend + LARGEST_ELEMENT);
    if (next > piece) next = piece + 1;
    if (next == piece || !next->is_in_program || !function->is_in_program) return piece;
    if (!piece->name)
        return piece->section->bytes && section_word(piece->section, piece->offset) ? piece : next;
    bool is_unused = piece->is_in_program &&
                     !original_evidence(linker, &function->original, piece->original.address, piece->size);
    u32 lead = next->offset - (u32)relocation->addend;
    return is_unused && next->size >= 2 * lead &&
                   original_evidence(linker, &function->original, next->original.address - lead, lead + 1)
               ? next
               : piece;
}

bool is_surely_string(const struct piece *piece) {
    return piece->section->flags & SHF_STRINGS && strstr(piece->section->name, ".str1");
}

u32 string_size(const struct piece *piece) {
    const struct object_section *section = piece->section;
    if (piece->name || !section->bytes || is_code(section) || is_writable(section) ||
        relocation_from(section, piece->offset) != relocation_from(section, piece->offset + piece->size))
        return 0;
    const u8 *text = section->bytes + piece->offset;
    u32 length = (u32)strnlen((const char *)text, piece->size);
    if (length == piece->size) return 0;
    if (is_surely_string(piece)) return length + 1;
    for (u32 i = 0; i < piece->size; i++)
        if (i < length ? text[i] < ' ' && !strchr("\t\n\r\33", text[i]) : text[i] != 0) return 0;
    return length || piece->size <= 8 ? length + 1 : 0;
}

bool is_read_only(const struct linker *linker, tw_address address) {
    ARRAY_EACH(span, &linker->program.read_only)
        if (address_key(address) - address_key(span->start) < span->size) return true;
    return false;
}

/* The zeros after what looks like a string may be the rest of a table. So the program must have them too,
 * unless they can be padding, and it has packed something in their place that it refers to by itself. */
static bool has_same_tail(struct linker *linker, const struct piece *literal, tw_address address) {
    u32 size = string_size(literal), at = size;
    if (is_surely_string(literal)) return true;
    u8 byte = 0;
    while (at < literal->size && cpu_peek(linker->cpu, address + at, &byte, 1) && !byte) at++;
    bool can_be_padding = literal->size - size < literal->section->alignment;
    return !byte || (can_be_padding && is_address_taken(linker->cpu, address + at));
}

/* A variable may hold the same text for now. The zeros of any variable look like an empty string. */
static bool may_be_literal(struct linker *linker, const struct piece *literal, tw_address address) {
    if (!has_same_tail(linker, literal, address)) return false;
    if (is_read_only(linker, address)) return true;
    const struct symbol *symbol = symbol_at(linker->cpu, address);
    if (!symbol) return !linker->program.read_only.count;
    ARRAY_EACH(named, &object_of(literal)->symbols)
        if (strcmp(named->name, symbol->shown.name) == 0) return false;
    return string_size(literal) > 1 && !linker->program.read_only.count;
}

static tw_address search_read_only(struct linker *linker, const struct piece *literal) {
    u32 size = string_size(literal);
    ARRAY_EACH(span, &linker->program.read_only) {
        const u8 *bytes = tw_view(linker->cpu, span->start, span->size, NULL);
        const u8 *found =
            bytes ? memmem(bytes, span->size, literal->section->bytes + literal->offset, size) : NULL;
        u32 offset = found ? (u32)(found - bytes) : 0;
        if (found && offset % MIN(literal->section->alignment, 4u) == 0 &&
            has_same_tail(linker, literal, span->start + offset))
            return span->start + offset;
    }
    return 0;
}

/* Code may store or compare a string's address, so it gets the copy that the original uses. */
static tw_address find_literal(struct linker *linker, const struct piece *from, const struct piece *literal) {
    tw_address found = is_matched_function(from)
                           ? original_find_string(linker, &from->original, literal, may_be_literal)
                           : 0;
    EACH_PIECE_OF(function, object_of(from))
    if (!found && function != from && is_matched_function(function) && !function->original.overlay)
        found = original_find_string(linker, &function->original, literal, may_be_literal);
    return found ? found : search_read_only(linker, literal);
}

static bool fail_unresolved(struct linker *linker, const struct piece *from, const char *name,
                            tw_error *error) {
    if (!error) return false;
    struct suggestions near = {.wanted = name};
    ARRAY_EACH(symbol, &linker->cpu->symbols->symbols) suggest(&near, (*symbol)->shown.name);
    fail_unknown(&near, "symbol", error);
    return fail_within(error, "%s: %s needs a name that neither the program nor an object defines",
                       object_of(from)->name, piece_name(from));
}

static void aim_at_symbol(const struct object_symbol *symbol, struct target *target) {
    target->piece = symbol->section ? piece_at(symbol->section, symbol->value) : NULL;
    if (target->piece) target->offset += (s32)(symbol->value - target->piece->offset);
    else target->address = symbol->value;
}

/* Until the original is there to be read, a doubt can wait: the object is linked again before it runs. */
static bool can_wait(const struct linker *linker, const struct piece *from) {
    return linker->is_partial ||
           (is_matched_function(from) && !original_is_readable(linker, &from->original));
}

static bool find_undefined(struct linker *linker, const struct piece *from,
                           const struct object_symbol *symbol, struct target *target, tw_error *error) {
    bool is_ambiguous;
    const struct symbol *theirs = match_undefined(linker, from, symbol->name, &is_ambiguous);
    const struct object_symbol *ours = names_find_global(linker, symbol->name);
    if (!theirs && !ours && older_helper_name(symbol->name))
        theirs = match_undefined(linker, from, older_helper_name(symbol->name), &is_ambiguous);
    const struct piece *piece = ours ? piece_named_by(ours) : NULL;
    bool is_changed_constant = piece && !piece->is_in_program && piece->original.symbol == theirs;
    if (theirs && !is_changed_constant) {
        target->address = theirs->shown.address;
        target->overlay = theirs->overlay;
    } else if (ours) {
        aim_at_symbol(ours, target);
    } else if (is_ambiguous) {
        return can_wait(linker, from) || fail_ambiguous_name(linker, object_of(from), symbol->name, error);
    } else if (symbol->binding != STB_WEAK && !linker->is_partial) {
        return fail_unresolved(linker, from, symbol->name, error);
    }
    return true;
}

bool find_target(struct linker *linker, const struct piece *from, const struct relocation *relocation,
                 struct target *target, tw_error *error) {
    const struct object *object = object_of(from);
    const struct object_symbol *symbol = &object->symbols.items[relocation->symbol];
    *target = (struct target){.offset = relocation->addend};
    if (symbol->home == SYMBOL_UNDEFINED)
        return !relocation->symbol || find_undefined(linker, from, symbol, target, error);
    struct piece *piece = piece_referred_to(object, relocation);
    if (piece && symbol->type == STT_SECTION) {
        if (is_function_piece(from) && !is_function_piece(piece))
            piece = piece_meant(linker, from, relocation, piece);
        *target = (struct target){piece, .offset = (s32)((u32)relocation->addend - piece->offset)};
    } else {
        bool may_be_overridden = piece && !piece->is_in_program && symbol->binding != STB_LOCAL;
        aim_at_symbol(may_be_overridden ? names_find_global(linker, symbol->name) : symbol, target);
    }
    piece = target->piece;
    if (piece && piece->is_ambiguous && !can_wait(linker, from))
        return fail_ambiguous_name(linker, object, piece->name, error);
    if (piece && string_size(piece) && (target->address = find_literal(linker, from, piece)))
        target->piece = NULL;
    return true;
}
