#include "src/base/cells.h"

#include <csv.h>
#include <stdlib.h>

void csv_write_text(FILE *stream, const char *text) {
    char *guarded = NULL;
    if (*text && strchr("=+-@\t\r", *text) && asprintf(&guarded, "'%s", text) >= 0) text = guarded;
    if (strpbrk(text, ",;\"\t\r\n")) csv_fwrite(stream, text, strlen(text));
    else fputs(text, stream);
    free(guarded);
}
