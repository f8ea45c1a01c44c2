/* The titles that are built in. */
#pragma once

#include <twinstep.h>

extern const tw_title standin_title, hack_infection, hack_mutation, hack_outbreak, hack_quarantine, rugrats;
