#include "lib/types.h"
int title_frames;
