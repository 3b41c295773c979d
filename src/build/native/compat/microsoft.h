/* Stands in for Microsoft's additions to the C library. */
#pragma once
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define __int64 long long
#define _countof(array) (sizeof(array) / sizeof *(array))
#define _flushall() fflush(0)
#define _sleep(milliseconds) ((void)0)
#define _stricmp strcasecmp
#define stricmp strcasecmp
#define _strcmpi strcasecmp
#define strcmpi strcasecmp
#define _strnicmp strncasecmp
#define strupr _strupr
#define strlwr _strlwr
#define itoa _itoa
#define printf_s printf
#define fprintf_s fprintf

/* The _s forms of scanf take a size after each %c, %s and %[, which the standard ones must not see. */
static inline void labcheck_targets(const char *format, va_list given, void **targets) {
    for (int count = 0; count < 8 && (format = strchr(format, '%')); format++) {
        int stores = format[1] != '*' && format[1] != '%';
        format += 1 + strspn(format + 1, "*0123456789hlLzjt");
        if (stores) targets[count++] = va_arg(given, void *);
        if (stores && *format && strchr("cs[", *format)) (void)va_arg(given, unsigned);
        if (!*format) break;
    }
}

#define LABCHECK_SCAN(scan, from) \
    void *to[8] = {0}; \
    va_list given; \
    va_start(given, format); \
    labcheck_targets(format, given, to); \
    va_end(given); \
    return scan(from, format, to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7])

static inline int scanf_s(const char *format, ...) { LABCHECK_SCAN(fscanf, stdin); }
static inline int fscanf_s(FILE *file, const char *format, ...) { LABCHECK_SCAN(fscanf, file); }
static inline int sscanf_s(const char *text, const char *format, ...) { LABCHECK_SCAN(sscanf, text); }

static inline char *gets_s(char *line, size_t size) {
    if (!fgets(line, size, stdin)) return 0;
    line[strcspn(line, "\n")] = 0;
    return line;
}
#define gets(line) gets_s(line, 4096)

static inline char *_strupr(char *text) { for (char *at = text; *at; at++) *at = toupper(*at); return text; }
static inline char *_strlwr(char *text) { for (char *at = text; *at; at++) *at = tolower(*at); return text; }
static inline int strcpy_s(char *to, size_t size, const char *from) { strcpy(to, from); return 0; }
static inline int strcat_s(char *to, size_t size, const char *from) { strcat(to, from); return 0; }
static inline int fopen_s(FILE **file, const char *name, const char *mode) { return !(*file = fopen(name, mode)); }
static inline int localtime_s(struct tm *parts, const time_t *when) { return !localtime_r(when, parts); }

static inline int strncpy_s(char *to, size_t size, const char *from, size_t most) {
    snprintf(to, most < size ? most + 1 : size, "%s", from);
    return 0;
}

static inline char *_itoa(int value, char *text, int base) {
    char digits[33], *at = digits + 32;
    int is_negative = base == 10 && value < 0;
    unsigned rest = is_negative ? -(unsigned)value : value;
    *at = 0;
    do *--at = "0123456789abcdefghijklmnopqrstuvwxyz"[rest % base]; while (rest /= base);
    sprintf(text, "%s%s", is_negative ? "-" : "", at);
    return text;
}
static inline int _itoa_s(int value, char *text, size_t size, int base) { return !_itoa(value, text, base); }

#ifdef __cplusplus
/* In C++ the size of an array may be left out. */
static inline int strcpy_s(char *to, const char *from) { return strcpy_s(to, 0, from); }
static inline int strcat_s(char *to, const char *from) { return strcat_s(to, 0, from); }
static inline int _itoa_s(int value, char *text, int base) { return !_itoa(value, text, base); }
template <size_t Size> char *gets_s(char (&line)[Size]) { return gets_s(line, Size); }
template <size_t Size> int strncpy_s(char (&to)[Size], const char *from, size_t most) {
    return strncpy_s(to, Size, from, most);
}
template <class... Values> int sprintf_s(char *to, size_t size, const char *format, Values... values) {
    return snprintf(to, size, format, values...);
}
template <class... Values> int sprintf_s(char *to, const char *format, Values... values) {
    return sprintf(to, format, values...);
}
#else
#define sprintf_s snprintf
#endif
