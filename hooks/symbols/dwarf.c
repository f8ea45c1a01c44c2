#include "hooks/symbols/dwarf.h"

/* An attribute's low nibble is its form. */
enum form {
    FORM_ADDRESS = 1,
    FORM_REFERENCE,
    FORM_BLOCK2,
    FORM_BLOCK4,
    FORM_DATA2,
    FORM_DATA4,
    FORM_DATA8,
    FORM_STRING
};

enum attribute {
    AT_SIBLING = 0x012,
    AT_LOCATION = 0x023,
    AT_NAME = 0x038,
    AT_FUNDAMENTAL_TYPE = 0x055,
    AT_MODIFIED_FUNDAMENTAL_TYPE = 0x063,
    AT_USER_TYPE = 0x072,
    AT_MODIFIED_USER_TYPE = 0x083,
    AT_SUBSCRIPTS = 0x0a3,
    AT_BYTE_SIZE = 0x0b6,
    AT_LOW_PC = 0x111,
};

enum { OP_ADDRESS = 3, OP_CONSTANT = 4, MODIFIER_POINTER = 1, MODIFIER_REFERENCE = 2 };
enum { SUBSCRIPT_CONSTANT_BOUNDS = 0, SUBSCRIPT_ELEMENT_TYPE = 8 };
enum { SHORTEST_ENTRY = 8 };

struct span {
    const u8 *bytes;
    u32 size;
};

static bool take(struct span *from, u32 size, struct span *taken) {
    if (size > from->size) return false;
    *taken = (struct span){from->bytes, size};
    from->bytes += size;
    from->size -= size;
    return true;
}

static bool take_attribute(struct span *from, u16 *attribute, struct span *value) {
    if (!take(from, 2, value)) return false;
    *attribute = load_u16(value->bytes);
    switch (*attribute & 15) {
    case FORM_ADDRESS:
    case FORM_REFERENCE:
    case FORM_DATA4: return take(from, 4, value);
    case FORM_DATA2: return take(from, 2, value);
    case FORM_DATA8: return take(from, 8, value);
    case FORM_BLOCK2: return take(from, 2, value) && take(from, load_u16(value->bytes), value);
    case FORM_BLOCK4: return take(from, 4, value) && take(from, load_u32(value->bytes), value);
    case FORM_STRING: return take(from, (u32)strnlen((const char *)from->bytes, from->size) + 1, value);
    default: return false;
    }
}

static void read_type(u16 attribute, struct span value, struct dwarf_type *type) {
    bool is_fundamental = attribute == AT_FUNDAMENTAL_TYPE || attribute == AT_MODIFIED_FUNDAMENTAL_TYPE;
    u32 base_size = is_fundamental ? 2 : 4;
    if (value.size < base_size) return;
    *type = (struct dwarf_type){0};
    const u8 *base = value.bytes + value.size - base_size;
    for (const u8 *modifier = value.bytes; modifier < base; modifier++)
        type->pointers += *modifier == MODIFIER_POINTER || *modifier == MODIFIER_REFERENCE;
    if (is_fundamental) type->fundamental = load_u16(base);
    else type->entry = load_u32(base);
}

static void read_subscripts(struct span data, struct dwarf_entry *entry) {
    struct span format, value;
    u16 attribute;
    while (take(&data, 1, &format)) {
        if (*format.bytes == SUBSCRIPT_ELEMENT_TYPE && take_attribute(&data, &attribute, &value))
            read_type(attribute, value, &entry->type);
        /* The index's type, then the lowest and highest index. */
        if (*format.bytes != SUBSCRIPT_CONSTANT_BOUNDS || !take(&data, 2 + 4 + 4, &value)) return;
        if (entry->dimension_count == DWARF_DIMENSION_LIMIT) return;
        entry->dimensions[entry->dimension_count++] =
            load_u32(value.bytes + 6) - load_u32(value.bytes + 2) + 1;
    }
}

static void read_attribute(u16 attribute, struct span value, struct dwarf_entry *entry) {
    switch (attribute) {
    case AT_SIBLING: entry->sibling = MAX(load_u32(value.bytes), entry->next); break;
    case AT_NAME: entry->name = (const char *)value.bytes; break;
    case AT_BYTE_SIZE: entry->size = load_u32(value.bytes); break;
    case AT_SUBSCRIPTS: read_subscripts(value, entry); break;
    case AT_FUNDAMENTAL_TYPE:
    case AT_MODIFIED_FUNDAMENTAL_TYPE:
    case AT_USER_TYPE:
    case AT_MODIFIED_USER_TYPE: read_type(attribute, value, &entry->type); break;
    case AT_LOW_PC:
        entry->has_location = true;
        entry->location = load_u32(value.bytes);
        break;
    case AT_LOCATION:
        entry->has_location = value.size >= 5 && (*value.bytes == OP_ADDRESS || *value.bytes == OP_CONSTANT);
        if (entry->has_location) entry->location = load_u32(value.bytes + 1);
        break;
    default: break;
    }
}

bool dwarf_read(const struct dwarf *dwarf, u32 offset, struct dwarf_entry *entry) {
    if (!range_fits(offset, 4, dwarf->size)) return false;
    u32 length = MAX(load_u32(dwarf->bytes + offset), 4);
    if (!range_fits(offset, length, dwarf->size)) return false;
    *entry = (struct dwarf_entry){
        .offset = offset, .next = offset + length, .sibling = offset + length, .name = ""};
    if (length < SHORTEST_ENTRY) return true;
    entry->tag = load_u16(dwarf->bytes + offset + 4);
    struct span attributes = {dwarf->bytes + offset + 6, length - 6}, value;
    for (u16 attribute; take_attribute(&attributes, &attribute, &value);)
        read_attribute(attribute, value, entry);
    return true;
}

u32 dwarf_fundamental_size(u16 fundamental) {
    switch (fundamental) {
    case 0x01 ... 0x03:  /* char */
    case 0x15: return 1; /* bool */
    case 0x04 ... 0x06: return 2;
    case 0x0a ... 0x0c: /* long */
    case 0x0f:          /* double */
    case 0x8008:        /* long long: plain, signed and unsigned */
    case 0x8108:
    case 0x8208: return 8;
    case 0xa510: return 16;
    case 0x14: return 0; /* void */
    default: return 4;
    }
}
