/* The game's vector library and square root, in its own order of operations, which decides the last bit. */
#pragma once

#include <twinstep.h>

typedef struct vector {
    tw_float x, y, z, w;
} vector;

typedef struct matrix {
    vector rows[4];
} matrix;

#define ZERO ((tw_float){0})
#define ONE ((tw_float){0x3f800000})
#define MINUS_ONE ((tw_float){0xbf800000})

static inline bool is_above(tw_float a, tw_float b) {
    return tw_fcompare(a, b) > 0;
}

static inline bool is_zero(tw_float a) {
    return tw_fcompare(a, ZERO) == 0;
}

/* The C library's sqrtf, which rounds to nearest. */
tw_float software_sqrt(tw_float a);
/* x*x + y*y, as `mula.s` and `madd.s` give it. */
tw_float sum_of_squares(tw_cpu *cpu, tw_float x, tw_float y);

matrix unit_matrix(void);
vector subtract_vectors(tw_cpu *cpu, vector a, vector b);
vector scale_vector(tw_cpu *cpu, vector v, tw_float factor);
vector normalize(tw_cpu *cpu, vector v);
vector apply_matrix(tw_cpu *cpu, matrix m, vector v);
/* Of a rotation and a translation. */
matrix invert_matrix(tw_cpu *cpu, matrix m);
/* From the directions that three lights travel in, in the first three rows. */
matrix normal_light_matrix(tw_cpu *cpu, matrix directions);
