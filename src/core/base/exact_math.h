/* Functions that give the same bits on every system, where libm's differ in the last place. They use
 * only + - * / and sqrt, and are good to about 1e-15 (exact_pow: relative, times the size of the exponent).
 */
#pragma once

#define PI 3.14159265358979323846

/* Exact at multiples of 90. */
double exact_sin_degrees(double degrees);
double exact_cos_degrees(double degrees);
/* In radians. exact_acos clamps its argument. */
double exact_atan2(double y, double x);
double exact_acos(double cosine);
double exact_exp(double x);
/* `x` must be positive. */
double exact_log(double x);
/* 1 if `exponent` is 0; otherwise 0 if `base` is not positive. */
double exact_pow(double base, double exponent);
