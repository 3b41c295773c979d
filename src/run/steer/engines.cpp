/* Linked into a C++ program to steer <random>. Its templates are compiled into the program as weak
   symbols, and the specialisations here take their place. Without a scripted draw, each runs the
   library's own code under a type that is not specialised, and so gives the real numbers. */
#include <dlfcn.h>
#include <cmath>
#include <limits>
#include <random>

namespace {

typedef unsigned __int128 wide;

/* The shim has the script and the log. */
draw begin(void *frame, int library_frames, uint64_t bound) {
    static auto call = (draw (*)(void *, int, uint64_t))dlsym(RTLD_DEFAULT, "labcheck_begin_draw");
    return call ? call(frame, SITE_DEPTH + library_frames, bound) : draw{};
}

void log_draw(draw point) {
    static auto call = (void (*)(draw))dlsym(RTLD_DEFAULT, "labcheck_log_draw");
    if (point.is_logged) call(point);
}

/* The twin differs only in how it would be seeded. */
template <class U, size_t w, size_t n, size_t m, size_t r, U a, size_t u, U d, size_t s, U b, size_t t, U c, size_t l, U f>
U real_next(std::mersenne_twister_engine<U, w, n, m, r, a, u, d, s, b, t, c, l, f> &engine) {
    return reinterpret_cast<std::mersenne_twister_engine<U, w, n, m, r, a, u, d, s, b, t, c, l, f + 1> &>(engine)();
}

template <class U, U a, U c, U m> U real_next(std::linear_congruential_engine<U, a, c, m> &engine) {
    typedef std::linear_congruential_engine<unsigned long long, a, c, m> Twin;
    static_assert(sizeof(Twin) == sizeof engine, "the twin holds the same state");
    return reinterpret_cast<Twin &>(engine)();
}

unsigned real_next(std::random_device &device) { return device(); }

template <class Engine> struct Real {
    typedef typename Engine::result_type result_type;
    static constexpr result_type min() { return Engine::min(); }
    static constexpr result_type max() { return Engine::max(); }
    result_type operator()() { return real_next(engine); }
    Engine &engine;
};

/* The number from `least` to `most` that is nearest to `target` and leaves the remainder that `like` does. */
uint64_t nearest(wide target, uint64_t like, uint64_t modulus, uint64_t least, uint64_t most) {
    wide value = target - target % modulus + like % modulus;
    if (value + modulus / 2 < target || value < least) value += modulus;
    if ((value > target + modulus / 2 || value > most) && value >= least + modulus) value -= modulus;
    return value;
}

/* An engine has more values than the finest draw. A draw keeps a value's rough size, and its remainder
   by every divisor of this, so that a recorded game of `engine() % 6` replays as it was. */
const uint64_t COMMON_MULTIPLE = 16 * 9 * 125 * 7 * 11 * 13;

template <class Engine> uint64_t next_value(Engine &engine, void *frame) {
    const wide values = wide(Engine::max()) + 1;
    draw point = begin(frame, 0, 0);
    uint64_t value;
    if (!point.is_scripted) {
        value = real_next(engine);
        point.n = FINEST;
        if (point.is_logged) point.k = nearest(wide(value) * FINEST / values, value, COMMON_MULTIPLE, 0, FINEST - 1);
    } else {
        /* K modulo N, and in the K-th N-th of the range, as rand() is steered. */
        wide middle = point.k ? (2 * point.k + 1) * (values / 2) / point.n : 0;
        value = nearest(middle, point.k, point.n == FINEST ? COMMON_MULTIPLE : point.n, Engine::min(), Engine::max());
    }
    log_draw(point);
    return value;
}

template <class Int, class Engine>
Int next_int(Engine &engine, const typename std::uniform_int_distribution<Int>::param_type &range, void *frame) {
    const wide size = wide(uint64_t(range.b()) - uint64_t(range.a())) + 1;
    /* std::shuffle draws sizes, from up to three calls down. */
    draw point = begin(frame, std::is_same<Int, size_t>::value ? 3 : 1, size);
    Int value;
    if (point.is_scripted) {
        value = range.a() + size * point.k / point.n;
    } else {
        Real<Engine> real{engine};
        value = std::uniform_int_distribution<Int>(range)(real);
        point.n = size < FINEST ? size : FINEST;
        if (point.is_logged) point.k = wide(uint64_t(value) - uint64_t(range.a())) * point.n / size;
    }
    log_draw(point);
    return value;
}

template <class Float, class Engine> Float next_fraction(Engine &engine, void *frame) {
    draw point = begin(frame, 3, 0);
    Float value;
    if (point.is_scripted) {
        value = fraction(point);
        if (value < fraction(point)) value = std::nextafter(value, Float(1));
        if (value >= 1) value = std::nextafter(Float(1), Float(0));
    } else {
        Real<Engine> real{engine};
        value = std::generate_canonical<Float, std::numeric_limits<Float>::digits>(real);
        point.k = value * FINEST;
        point.n = FINEST;
    }
    log_draw(point);
    return value;
}

}

#define FRAME __builtin_frame_address(0)
#define VALUES(Engine) \
    template <> Engine::result_type Engine::operator()() { return next_value(*this, FRAME); }
#define INTS(Engine, Int) \
    template <> template <> Int uniform_int_distribution<Int>::operator()(Engine &engine, const param_type &range) { \
        return next_int<Int>(engine, range, FRAME); \
    }
/* Clang names a specialisation after the namespace that it is written in. */
#if _GLIBCXX_RELEASE >= 16 && !defined _GLIBCXX_USE_OLD_GENERATE_CANONICAL
#define BESIDE_CANONICAL inline namespace _V2
#else
#define BESIDE_CANONICAL extern "C++"
#endif
#define FRACTIONS(Engine, Float) \
    BESIDE_CANONICAL { \
    template <> Float generate_canonical<Float, numeric_limits<Float>::digits, Engine>(Engine &engine) { \
        return next_fraction<Float>(engine, FRAME); \
    } \
    }
#define DISTRIBUTIONS(Engine) \
    INTS(Engine, short) INTS(Engine, int) INTS(Engine, long) INTS(Engine, long long) \
    INTS(Engine, unsigned short) INTS(Engine, unsigned) INTS(Engine, unsigned long) INTS(Engine, unsigned long long) \
    FRACTIONS(Engine, float) FRACTIONS(Engine, double) FRACTIONS(Engine, long double)

namespace std {
VALUES(mt19937) DISTRIBUTIONS(mt19937)
VALUES(mt19937_64) DISTRIBUTIONS(mt19937_64)
VALUES(minstd_rand) DISTRIBUTIONS(minstd_rand)
VALUES(minstd_rand0) DISTRIBUTIONS(minstd_rand0)
/* Its own values are seeds more often than draws. */
DISTRIBUTIONS(random_device)
}
