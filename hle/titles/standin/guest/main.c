#include "system/services.h"

int main(void) {
    services_start();
    for (;;) continue;
}
