/* One random call of a native program. This goes in front of shim.c and of engines.cpp. */
#define _GNU_SOURCE 1
#include <stdint.h>
#include <string.h>

#define FINEST 2147483648u
/* How many of the student's innermost calls make a site. */
enum { SITE_DEPTH = 4 };

struct draw {
    uint64_t k, n;
    /* How many outcomes were asked for, or 0. */
    uint64_t bound;
    uint32_t site;
    /* If not, the program's own generator must give K and N. */
    int is_scripted;
    int is_logged;
};

/* Just above K/N, so that rounding cannot take a multiple of it below a whole number. */
static inline double fraction(struct draw point) {
    double value = (double)point.k / point.n;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (point.k && point.n != FINEST) bits += 2;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

