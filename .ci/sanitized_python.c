/* A Python with the sanitizers' run-time in it, which it needs to load a library that was built with them. */
#include <Python.h>

/* Python frees little when it exits. */
const char *__asan_default_options(void) {
    return "detect_leaks=0";
}

int main(int argc, char **argv) {
    return Py_BytesMain(argc, argv);
}
