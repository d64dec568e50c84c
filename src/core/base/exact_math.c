/* Range reduction, then Taylor series long enough for a double. */
#include "exact_math.h"
#include "mapcore/vector.h"

/* ln 2 in two parts, so that a multiple of the first is exact. */
#define LN2_HIGH 6.93147180369123816490e-01
#define LN2_LOW 1.90821492927058770002e-10

/* The series of sin x / x (`first` 1) or cos x (`first` 0), for |x| up to pi / 4. */
static double alternating_series(double x, int first) {
    double sum = 1;
    for (int n = 16 + first; n > 1; n -= 2) sum = 1 - sum * (x * x / (n * (n - 1)));
    return sum;
}

static double sine_in_quadrant(double degrees, int extra_quarters) {
    if (!isfinite(degrees)) return 0;
    degrees = fmod(degrees, 360);
    double quarters = floor(degrees / 90 + 0.5), x = (degrees - 90 * quarters) * (PI / 180);
    int quadrant = ((int)quarters + extra_quarters + 8) % 4;
    double size = quadrant % 2 ? alternating_series(x, 0) : x * alternating_series(x, 1);
    return quadrant >= 2 ? 0 - size : size;
}

double exact_sin_degrees(double degrees) { return sine_in_quadrant(degrees, 0); }

double exact_cos_degrees(double degrees) { return sine_in_quadrant(degrees, 1); }

/* 1 + square / 3 + square^2 / 5 + ..., for |square| under 0.04 */
static double odd_reciprocal_series(double square) {
    static const double reciprocals[] = {1.0 / 21, 1.0 / 19, 1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11,
                                         1.0 / 9,  1.0 / 7,  1.0 / 5,  1.0 / 3,  1};
    double sum = 0;
    for (int i = 0; i < 11; i++) sum = sum * square + reciprocals[i];
    return sum;
}

double exact_atan2(double y, double x) {
    if (x == 0 && y == 0) return 0;
    double tangent = min_of(fabs(x), fabs(y)) / max_of(fabs(x), fabs(y));
    for (int halving = 0; halving < 2; halving++) tangent /= 1 + sqrt(1 + tangent * tangent);
    double angle = 4 * tangent * odd_reciprocal_series(-tangent * tangent);
    if (fabs(y) > fabs(x)) angle = PI / 2 - angle;
    if (x < 0) angle = PI - angle;
    return y < 0 ? -angle : angle;
}

double exact_acos(double cosine) {
    cosine = clamp_to(cosine, -1, 1);
    return exact_atan2(sqrt((1 - cosine) * (1 + cosine)), cosine);
}

double exact_exp(double x) {
    static const double inverse_factorials[] = {1.0 / 6227020800,
                                                1.0 / 479001600,
                                                1.0 / 39916800,
                                                1.0 / 3628800,
                                                1.0 / 362880,
                                                1.0 / 40320,
                                                1.0 / 5040,
                                                1.0 / 720,
                                                1.0 / 120,
                                                1.0 / 24,
                                                1.0 / 6,
                                                0.5,
                                                1,
                                                1};
    x = clamp_to(x, -700, 700);
    double twos = floor(x * 1.4426950408889634 + 0.5), rest = x - twos * LN2_HIGH - twos * LN2_LOW, sum = 0;
    for (int i = 0; i < 14; i++) sum = sum * rest + inverse_factorials[i];
    return ldexp(sum, (int)twos);
}

double exact_log(double x) {
    int twos;
    double mantissa = frexp(x, &twos);
    if (mantissa < 0.7071067811865476) {
        mantissa *= 2;
        twos--;
    }
    double ratio = (mantissa - 1) / (mantissa + 1);
    return twos * LN2_HIGH + (2 * ratio * odd_reciprocal_series(ratio * ratio) + twos * LN2_LOW);
}

double exact_pow(double base, double exponent) {
    if (exponent == 0) return 1;
    if (!(base > 0)) return 0;
    return exponent == 1 ? base : exact_exp(exponent * exact_log(base));
}
