/* The titles that are built in. */
#pragma once

#include <twinstep.h>

extern const tw_title standin_title;
