/* Shows what a call gave, in C and in C++. judge/checks/calls reads these lines. */
#pragma GCC system_header
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void labcheck_say(const char *text) { fputs(text, stdout); fflush(stdout); }

static void labcheck_text(const char *text, size_t length) {
    size_t at;
    putchar('"');
    for (at = 0; at < length; at++) {
        unsigned char c = text[at];
        if (c == '"' || c == '\\') printf("\\%c", c);
        else if (c == '\n') printf("\\n");
        else if (c < 32) printf("\\x%02x", c);
        else putchar(c);
    }
    putchar('"');
}

static void labcheck_string(const char *text, size_t most) {
    size_t length = 0;
    if (!text) { printf("null"); return; }
    while (length < most && text[length]) length++;
    labcheck_text(text, length);
}

/* With a point, so that it is not taken for a whole number, and an `f` if it has few digits. */
static void labcheck_real(double value, int is_float) {
    char text[40];
    sprintf(text, "%.*g", is_float ? 7 : 15, value);
    if (value != value) printf("nan");
    else printf("%s%s%s", text, strpbrk(text, ".ei") ? "" : ".0", is_float && !strchr(text, 'i') ? "f" : "");
}

#ifdef __cplusplus
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace labcheck {
template <int N> struct Rank : Rank<N - 1> {};
template <> struct Rank<0> {};
template <class T> void show(const T &value);
template <class T> void each(const T &items, const char *brackets) {
    const char *gap = "";
    putchar(brackets[0]);
    for (const auto &item : items) { printf("%s", gap); labcheck::show(item); gap = ", "; }
    putchar(brackets[1]);
}
template <class T> void put(const T &, Rank<0>) { printf("<object>"); }
template <class T> auto put(const T &value, Rank<1>) -> decltype(void(value.first), void(value.second)) {
    putchar('('); labcheck::show(value.first); printf(", "); labcheck::show(value.second); putchar(')');
}
template <class T> auto put(const T &value, Rank<2>) -> decltype(void(std::begin(value))) { each(value, "[]"); }
template <class T> auto put(const T &value, Rank<3>) -> decltype(void(std::declval<typename T::key_type>())) { each(value, "{}"); }
template <class T> typename std::enable_if<std::is_pointer<T>::value>::type put(const T &value, Rank<4>) {
    if (std::is_convertible<T, const char *>::value) labcheck_string((const char *)value, -1);
    else printf(value ? "<pointer>" : "null");
}
template <class T> typename std::enable_if<std::is_arithmetic<T>::value || std::is_enum<T>::value>::type put(const T &value, Rank<5>) {
    if (std::is_same<T, bool>::value) printf((bool)value ? "true" : "false");
    else if (std::is_same<T, char>::value) labcheck_text((const char *)&value, 1);
    else if (std::is_floating_point<T>::value) labcheck_real((double)value, sizeof value < sizeof(double));
    else if (std::is_unsigned<T>::value) printf("%llu", (unsigned long long)value);
    else printf("%lld", (long long)value);
}
template <size_t N> void put(const char (&text)[N], Rank<6>) { labcheck_string(text, N); }
template <class C> void put(const std::basic_string<C> &text, Rank<6>) { labcheck_text(text.data(), text.size()); }
template <class T> void show(const T &value) { labcheck::put(value, Rank<6>()); }
template <class T> void tell(const char *label, const T &value) { printf("◀ %s ", label); labcheck::show(value); labcheck_say("\n"); }

/* A function that returns nothing meets the built-in comma. */
struct Result {
    template <class T> void operator,(const T &value) { labcheck::tell("returns", value); }
};

inline void thrown() {
    printf("◀ raises ");
    try { throw; } catch (const std::exception &error) {
#define LABCHECK_KIND(kind) if (dynamic_cast<const std::kind *>(&error)) printf(#kind " < ");
        LABCHECK_KIND(invalid_argument) LABCHECK_KIND(out_of_range) LABCHECK_KIND(domain_error)
        LABCHECK_KIND(length_error) LABCHECK_KIND(logic_error) LABCHECK_KIND(overflow_error)
        LABCHECK_KIND(underflow_error) LABCHECK_KIND(range_error) LABCHECK_KIND(runtime_error)
        printf("exception < anything: ");
        labcheck_string(error.what(), 200);
    } catch (...) { printf("anything"); }
    labcheck_say("\n");
}
}

#define LABCHECK_BEGIN using namespace std; try {
#define LABCHECK_END } catch (...) { labcheck::thrown(); }
#define LABCHECK_RESULT(...) try { labcheck::Result(), (__VA_ARGS__); LABCHECK_END
#define LABCHECK_VALUE(label, value) labcheck::tell(label, value);
#define LABCHECK_ARRAY(label, array, first) labcheck::tell(label, array);
#else

#define LABCHECK_KIND(value) _Generic((value), _Bool: 'b', char: 'c', float: 'f', double: 'd', long double: 'D', \
    char *: 's', const char *: 's', unsigned char: 'u', unsigned short: 'u', unsigned: 'u', unsigned long: 'u', \
    unsigned long long: 'u', default: __builtin_classify_type(value) == 5 ? 'p' : __builtin_classify_type(value) < 5 ? 'i' : 'o')

static void labcheck_show(int kind, const void *value, size_t size) {
    unsigned long long bits = 0;
    int spare = size < 8 ? 64 - 8 * size : 0;
    memcpy(&bits, value, size < 8 ? size : 8);
    switch (kind) {
    case 'b': printf(bits ? "true" : "false"); break;
    case 'c': labcheck_text(value, 1); break;
    case 'f': labcheck_real(*(const float *)value, 1); break;
    case 'd': labcheck_real(*(const double *)value, 0); break;
    case 'D': labcheck_real(*(const long double *)value, 0); break;
    case 's': labcheck_string(*(char *const *)value, -1); break;
    case 'u': printf("%llu", bits); break;
    case 'i': printf("%lld", (long long)(bits << spare) >> spare); break;
    case 'p': printf(bits ? "<pointer>" : "null"); break;
    default: printf("<object>");
    }
}

/* A `count` of 0 is one value that is no array. */
static void labcheck_tell(const char *label, int kind, const void *values, size_t size, size_t count) {
    size_t at;
    printf("◀ %s ", label);
    if (!count) labcheck_show(kind, values, size);
    else if (kind == 'c') labcheck_string(values, count);
    else for (at = 0; at < count; at++) {
        printf(at ? ", " : "[");
        labcheck_show(kind, (const char *)values + at * size, size);
        if (at + 1 == count) putchar(']');
    }
    labcheck_say("\n");
}

#define LABCHECK_BEGIN {
#define LABCHECK_END }
#define LABCHECK_IS_VOID(value) __builtin_types_compatible_p(__typeof__(value), void)
#define LABCHECK_VALUE(label, value) labcheck_tell(label, LABCHECK_KIND(value), &value, sizeof value, 0);
#define LABCHECK_ARRAY(label, array, first) labcheck_tell(label, LABCHECK_KIND(first), array, sizeof first, sizeof array / sizeof first);
#define LABCHECK_RESULT(...) { \
    __auto_type labcheck_result = __builtin_choose_expr(LABCHECK_IS_VOID((__VA_ARGS__)), ((__VA_ARGS__), 0), (__VA_ARGS__)); \
    if (!LABCHECK_IS_VOID((__VA_ARGS__))) LABCHECK_VALUE("returns", labcheck_result) }
#endif
