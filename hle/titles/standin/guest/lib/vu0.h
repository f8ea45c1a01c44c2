/* Vector maths on VU0 in macro mode, with the names and the order of operations of the console's library.
 * An output may be the same object as an input. */
#pragma once

#include "lib/types.h"

/* In hexadecimal, because the compiler cuts this FPU's decimal constants toward zero. */
#define PI 0x1.921fb6p1f

typedef struct {
    float x, y, z, w;
} ALIGNED(16) Vector;

typedef struct {
    Vector row[4];
} Matrix;

void sceVu0ApplyMatrix(Vector *out, const Matrix *m, const Vector *v) SYMBOL("sceVu0ApplyMatrix");
void sceVu0MulMatrix(Matrix *out, const Matrix *outer, const Matrix *inner) SYMBOL("sceVu0MulMatrix");
void sceVu0InversMatrix(Matrix *out, const Matrix *m) SYMBOL("sceVu0InversMatrix");
void sceVu0Normalize(Vector *out, const Vector *v) SYMBOL("sceVu0Normalize");
void sceVu0AddVector(Vector *out, const Vector *a, const Vector *b) SYMBOL("sceVu0AddVector");
void sceVu0SubVector(Vector *out, const Vector *a, const Vector *b) SYMBOL("sceVu0SubVector");
void sceVu0MulVector(Vector *out, const Vector *a, const Vector *b) SYMBOL("sceVu0MulVector");
void sceVu0ScaleVector(Vector *out, const Vector *v, float scale) SYMBOL("sceVu0ScaleVector");
void sceVu0OuterProduct(Vector *out, const Vector *a, const Vector *b) SYMBOL("sceVu0OuterProduct");
void sceVu0UnitMatrix(Matrix *out) SYMBOL("sceVu0UnitMatrix");
void sceVu0CopyMatrix(Matrix *out, const Matrix *m) SYMBOL("sceVu0CopyMatrix");
void sceVu0TransMatrix(Matrix *out, const Matrix *m, const Vector *by) SYMBOL("sceVu0TransMatrix");
/* Angles are in radians, from -PI to PI. */
void sceVu0RotMatrix(Matrix *out, const Matrix *m, const Vector *angles) SYMBOL("sceVu0RotMatrix");
void sceVu0NormalLightMatrix(Matrix *out, const Vector *a, const Vector *b, const Vector *c)
    SYMBOL("sceVu0NormalLightMatrix");

/* These take any angle. */
float wrap_angle(float angle);
float cosine(float angle);
float sine(float angle);

/* The R5900 takes this operand from another field than the assembler puts it in. With $f0 both are zero. */
static inline float fpu_sqrt(float value) {
    register float f0 __asm__("$f0") = value;
    __asm__("sqrt.s %0, %0" : "+f"(f0));
    return f0;
}

/* The last bit of a product depends on the order of its factors, which the compiler would feel free to swap.
 */
static inline float times(float a, float b) {
    float product;
    __asm__("mul.s %0, %1, %2" : "=f"(product) : "f"(a), "f"(b));
    return product;
}

/* x*x + y*y through the FPU's accumulator. */
static inline float sum_of_squares(float x, float y) {
    float sum;
    __asm__("mula.s %1, %1\n madd.s %0, %2, %2" : "=f"(sum) : "f"(x), "f"(y));
    return sum;
}

static inline float clamp(float value, float low, float high) {
    return value < low ? low : value > high ? high : value;
}
