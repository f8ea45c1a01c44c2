/* Maps the memory for translated code, and changes its protection. */
#include "cpu/translate/x86/code_memory.h"

#include <sys/mman.h>

/* Code starts after a gap, because sanitizers read the bytes in front of a function that is called. */
enum { HOST_PAGE_SIZE = 4096, CODE_ALIGNMENT = 32, FIRST_CODE = CODE_ALIGNMENT };

bool code_memory_open(struct code_memory *memory, size_t data_size, size_t code_size) {
    u8 *data = mmap(NULL, data_size + code_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) return false;
    *memory = (struct code_memory){data, data + data_size, data_size, code_size, .code_used = FIRST_CODE};
    if (mprotect(data, data_size, PROT_READ | PROT_WRITE) == 0) return true;
    code_memory_close(memory);
    return false;
}

void code_memory_close(struct code_memory *memory) {
    if (memory->data) munmap(memory->data, memory->data_size + memory->code_size);
    *memory = (struct code_memory){0};
}

void code_memory_clear(struct code_memory *memory) {
    memory->data_used = 0;
    memory->code_used = FIRST_CODE;
}

void *code_memory_allocate(struct code_memory *memory, size_t size) {
    size = align_up(size, sizeof(u64));
    if (!range_fits(memory->data_used, size, memory->data_size)) return NULL;
    u8 *allocated = memory->data + memory->data_used;
    memory->data_used += size;
    return memset(allocated, 0, size);
}

const u8 *code_memory_next(const struct code_memory *memory) {
    return memory->code + memory->code_used;
}

bool code_memory_install(struct code_memory *memory, const u8 *bytes, size_t size) {
    size_t start = memory->code_used, first_page = start - start % HOST_PAGE_SIZE;
    if (!range_fits(start, size, memory->code_size)) return false;

    size_t span = align_up(start + size, HOST_PAGE_SIZE) - first_page;
    if (mprotect(memory->code + first_page, span, PROT_READ | PROT_WRITE) != 0) return false;
    memcpy(memory->code + start, bytes, size);
    memory->code_used = align_up(start + size, CODE_ALIGNMENT);
    return mprotect(memory->code + first_page, span, PROT_READ | PROT_EXEC) == 0;
}
