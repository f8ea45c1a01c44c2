/* Rows of CSV, through libcsv. */
#pragma once

#include <stdio.h>

#include "src/base/types.h"

/* Quoted if it needs to be, and with an apostrophe first if a spreadsheet would take it for a formula. */
void csv_write_text(FILE *stream, const char *text);
