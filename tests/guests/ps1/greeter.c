/* A PS1 program that is left as the linker made it: an ELF, with no linker script. */

int print(const char *format, ...);
__asm__(".set push; .set noreorder; .text; .globl print\n"
        "print: li $10, 0xa0; jr $10; li $9, 0x3f\n"
        ".set pop");

int greetings = 41;

__attribute__((noipa)) void greet(void) {
    print("hello %d\n", ++greetings);
}

void _start(void) {
    greet();
    for (;;) {
    }
}
