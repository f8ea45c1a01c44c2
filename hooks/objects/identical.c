/* Compares a piece's bytes with the program's, as they would be if it were linked in its original's place. */
#include <elf.h>

#include "hooks/objects/linker.h"

enum { DEEPEST_CONSTANT = 3 }; /* such as a table of tables of strings */

static u32 relocated_bits(u32 type) {
    return type == R_MIPS_32 ? UINT32_MAX : type == R_MIPS_26 ? 0x03ffffff : 0xffff;
}

/* Its entries lead into a function, so unlike a table of pointers it cannot end with a null one. */
static bool is_jump_table(const struct piece *piece) {
    const struct relocation *first = piece->name ? NULL : relocation_at(piece->section, piece->offset);
    const struct piece *target = first ? piece_referred_to(object_of(piece), first) : NULL;
    return target && is_function_piece(target) &&
           object_of(piece)->symbols.items[first->symbol].value + (u32)first->addend != target->offset;
}

/* Without the padding after a string or a jump table. */
static u32 significant_size(const struct piece *piece) {
    if (is_surely_string(piece) && string_size(piece)) return string_size(piece);
    u32 size = piece->size;
    while (size >= 8 && size % 4 == 0 && is_jump_table(piece) &&
           !section_word(piece->section, piece->offset + size - 4) &&
           !relocation_at(piece->section, piece->offset + size - 4))
        size -= 4;
    return size;
}

/* Whether all the bits that no relocation changes agree. */
static bool has_same_fixed_bits(struct linker *linker, const struct piece *piece,
                                const struct original *place) {
    u32 size = significant_size(piece);
    u8 *theirs = malloc(size + 4);
    bool is_same = theirs && original_read(linker, place->overlay, place->address, theirs, size);
    EACH_RELOCATION_OF(relocation, piece) {
        u32 at = relocation->offset - piece->offset, mask = relocated_bits(relocation->type);
        if (is_same && at + 4 <= size)
            store_u32(theirs + at, (load_u32(theirs + at) & ~mask) |
                                       (section_word(piece->section, relocation->offset) & mask));
    }
    const u8 *ours = piece->section->bytes;
    for (u32 i = 0; is_same && i < size; i++) is_same = theirs[i] == (ours ? ours[piece->offset + i] : 0);
    free(theirs);
    return is_same;
}

bool has_same_shape(struct linker *linker, const struct piece *function, const struct original *original) {
    if (!has_same_fixed_bits(linker, function, original)) return false;
    if (original->size <= function->size) return true;
    /* The rest of a longer original is padding, provided that this much of it cannot run on. */
    u32 end = function->offset + function->size;
    while (end > function->offset + 8 && !section_word(function->section, end - 8) &&
           !section_word(function->section, end - 4))
        end -= 4;
    enum instruction_flow last = piece_instruction(linker, function, end - 8).flow;
    return last == FLOW_JUMP || last == FLOW_JUMP_REGISTER;
}

static u32 original_word(struct linker *linker, const struct piece *piece, const struct original *place,
                         u32 offset) {
    u32 word = 0;
    original_read(linker, place->overlay, place->address + offset - piece->offset, &word, sizeof word);
    return word;
}

/* The address that the program has where the piece has a relocation. */
static bool address_in_program(struct linker *linker, const struct piece *piece, const struct original *place,
                               const struct relocation *relocation, tw_address *address) {
    u32 word = original_word(linker, piece, place, relocation->offset);
    u32 other = original_word(linker, piece, place, relocation->other_half);
    switch (relocation->type) {
    case R_MIPS_32: *address = word; return true;
    case R_MIPS_26: *address = (place->address & 0xf0000000) | bits(word, 0, 26) << 2; return true;
    case R_MIPS_HI16: *address = (word << 16) + (u32)(s16)other; return !relocation->is_unpaired;
    case R_MIPS_LO16: *address = (other << 16) + (u32)(s16)word; return !relocation->is_unpaired;
    case R_MIPS_GPREL16:
    case R_MIPS_LITERAL:
        *address = gp_for(linker, place->overlay) + (u32)(s16)word;
        return gp_for(linker, place->overlay);
    default: return false;
    }
}

static struct original place_near(const struct original *neighbour, tw_address address) {
    struct overlay *overlay = neighbour->overlay;
    bool is_inside = overlay && address_key(address) - address_key(overlay->address) < overlay->size;
    return (struct original){address, 0, is_inside ? overlay : NULL};
}

/* What the program calls by another name is something else, as far as anyone can tell. */
static bool is_named_otherwise(struct linker *linker, const struct piece *piece, tw_address address) {
    const struct symbol *symbol = symbol_at(linker->cpu, address);
    if (!symbol || (piece->name && strcmp(symbol->shown.name, piece->name) == 0)) return false;
    return !symbol->shown.is_function || address_key(symbol->shown.address) == address_key(address);
}

static bool is_taken(const struct object *object, tw_address address) {
    EACH_PIECE_OF(piece, object)
    if (piece->is_in_program && address_key(piece->original.address) == address_key(address)) return true;
    return false;
}

static bool learn_from(struct linker *linker, const struct piece *function) {
    bool has_learnt = false;
    EACH_RELOCATION_OF(relocation, function) {
        struct piece *piece = piece_referred_to(object_of(function), relocation);
        struct target target;
        tw_address address;
        if (!piece || piece->is_in_program || (!is_function_piece(piece) && !is_writable(piece->section)) ||
            !address_in_program(linker, function, &function->original, relocation, &address))
            continue;
        bool was_ambiguous = piece->is_ambiguous;
        piece->is_ambiguous = false;
        if (!find_target(linker, function, relocation, &target, NULL) || target.piece != piece ||
            (is_function_piece(piece) && !piece->name) ||
            is_taken(object_of(function), address - (u32)target.offset) ||
            (!was_ambiguous && is_named_otherwise(linker, piece, address - (u32)target.offset))) {
            piece->is_ambiguous = was_ambiguous;
            continue;
        }
        piece->original = place_near(&function->original, address - (u32)target.offset);
        piece->is_in_program = has_learnt = true;
    }
    return has_learnt;
}

void learn_addresses(struct linker *linker, struct object *object) {
    for (bool has_learnt = !linker->is_partial; has_learnt;) {
        has_learnt = false;
        EACH_PIECE_OF(function, object)
        if (is_matched_function(function) && has_same_shape(linker, function, &function->original))
            has_learnt |= learn_from(linker, function);
    }
}

/* Whether the program's table goes on, with more than padding, where the object's ends. */
static bool is_cut_short(struct linker *linker, const struct piece *data, const struct original *place) {
    const struct symbol *symbol = data->name ? symbol_at(linker->cpu, place->address) : NULL;
    if (!symbol || symbol->overlay != place->overlay || symbol->shown.address != place->address) return false;
    u8 byte = 0;
    for (u32 at = data->size; !byte && at < symbol->shown.size; at++)
        original_read(linker, place->overlay, place->address + at, &byte, 1);
    return byte;
}

static bool has_same_bytes_at(struct linker *linker, const struct piece *piece, const struct original *place,
                              unsigned depth) {
    if (is_function_piece(piece)
            ? !has_same_shape(linker, piece, place)
            : !has_same_fixed_bits(linker, piece, place) || is_cut_short(linker, piece, place))
        return false;
    EACH_RELOCATION_OF(relocation, piece) {
        struct target target;
        tw_address address;
        if (!find_target(linker, piece, relocation, &target, NULL)) return false;
        /* The program may have several copies of a constant, and any that has the same bytes will do. */
        const struct piece *own =
            target.piece ? target.piece : piece_referred_to(object_of(piece), relocation);
        if (own && !own->is_in_program) {
            if (is_function_piece(own) || is_writable(own->section) || !depth ||
                !address_in_program(linker, piece, place, relocation, &address))
                return false;
            struct original copy = place_near(place, address - (u32)target.offset);
            if (!has_same_bytes_at(linker, own, &copy, depth - 1)) return false;
            continue;
        }
        u32 word = section_word(piece->section, relocation->offset);
        u32 value = (own ? own->original.address : target.address) + (u32)target.offset;
        if (!relocate(relocation->type, &word, place->address + relocation->offset - piece->offset, value,
                      gp_for(linker, place->overlay)) ||
            word != original_word(linker, piece, place, relocation->offset))
            return false;
    }
    return true;
}

bool has_same_bytes(struct linker *linker, const struct piece *piece) {
    return has_same_bytes_at(linker, piece, &piece->original, DEEPEST_CONSTANT);
}
