/* Preloaded into a native program: scripts its draws, and pins its clock, id and entropy. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { CONTROL = 3, EXPRESS = 4, MOST_NOTES = 2000, WRITES_BEFORE_EXPRESS = 4000, MANY_THREADS = 8 };
#define FINEST 2147483648u
#define SECOND 1000000000ull

static const char *draws = "", *next_draw = "";
static uint64_t range = FINEST, start, entropy, elapsed, pace;
static unsigned readings, draws_noted, seeds_noted;
static pid_t pinned_pid;
static struct random_data generator;
static char generator_state[128];
static char *stack_top;

static void note(const char *text) {
    int saved = errno;
    send(CONTROL, text, strlen(text), MSG_NOSIGNAL);
    errno = saved;
}

/* SplitMix64. */
static uint64_t mix(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static void explain_fault(int signal, siginfo_t *fault, void *context) {
    uintptr_t depth = (uintptr_t)stack_top - (uintptr_t)fault->si_addr;
    if (depth > 7 << 20 && depth < 1 << 30) note("crash stack\n");
    else if (errno == ENOMEM) note("crash no-memory\n");
    raise(signal);
}

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

/* Another library's constructor may call in before ours has run. */
__attribute__((constructor)) static void prepare(void) {
    static char spare_stack[65536];
    if (pinned_pid) return;
    stack_top = __builtin_frame_address(0);
    next_draw = draws = setting("LABCHECK_DRAWS");
    start = strtoull(setting("LABCHECK_CLOCK"), 0, 10);
    entropy = strtoull(setting("LABCHECK_ENTROPY"), 0, 10);
    if (*setting("LABCHECK_SMALL_RAND")) range = 32768;
    pinned_pid = 1000 + mix(&entropy) % 30000;
    pace = mix(&entropy);
    elapsed = mix(&entropy) % (SECOND / 2);
    initstate_r(1, generator_state, sizeof generator_state, &generator);
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, 0);
    struct sigaction action = {.sa_sigaction = explain_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
    sigaction(SIGSEGV, &action, 0);
}

/* Draws */

struct draw { uint64_t k, n; };

static struct draw draw(int is_seeded) {
    struct draw point = {0, FINEST};
    prepare();
    if (*draws) {
        char *end;
        point.k = strtoull(next_draw, &end, 10);
        point.n = strtoull(end + 1, &end, 10);
        next_draw = *end ? end + 1 : draws;
    } else if (is_seeded) {
        int32_t value;
        random_r(&generator, &value);
        point.k = value;
    } else {
        point.k = mix(&entropy) >> 33;
    }
    if (draws_noted < MOST_NOTES) {
        char text[48];
        draws_noted++;
        snprintf(text, sizeof text, "draw %lu/%lu\n", (unsigned long)point.k, (unsigned long)point.n);
        note(text);
    }
    return point;
}

/* K modulo N, and in the K-th N-th of the range: taking a remainder and scaling both give K. */
static uint64_t whole(struct draw point, uint64_t values) {
    if (point.k == 0) return 0;
    if (point.n == FINEST || point.n > values) {
        uint64_t scaled = point.k * values / point.n;
        /* Dividing by RAND_MAX must not give 1 more often than it does here. */
        return values < FINEST && scaled == values - 1 ? scaled - 1 : scaled;
    }
    uint64_t middle = (2 * point.k + 1) * (values / 2) / point.n;
    uint64_t value = middle - middle % point.n + point.k;
    return value < values ? value : value - point.n;
}

int rand(void) { struct draw point = draw(1); return whole(point, range); }
long random(void) { return whole(draw(1), FINEST); }
long lrand48(void) { return random(); }
double drand48(void) { struct draw point = draw(1); return (double)point.k / point.n; }
uint32_t arc4random(void) { return whole(draw(0), 2ull * FINEST) | (*draws ? 0 : mix(&entropy) & 1); }
uint32_t arc4random_uniform(uint32_t bound) { struct draw point = draw(0); return point.k * bound / point.n; }

void srandom(unsigned seed) {
    prepare();
    srandom_r(seed, &generator);
    if (seeds_noted < MOST_NOTES) seeds_noted++, note("seed\n");
}
void srand(unsigned seed) { srandom(seed); }
void srand48(long seed) { srandom(seed); }

/* Entropy */

ssize_t getrandom(void *buffer, size_t length, unsigned flags) {
    prepare();
    for (size_t at = 0; at < length; at++) ((char *)buffer)[at] = mix(&entropy);
    return length;
}
int getentropy(void *buffer, size_t length) { getrandom(buffer, length, 0); return 0; }
void arc4random_buf(void *buffer, size_t length) { getrandom(buffer, length, 0); }

/* std::random_device::_M_getval() */
unsigned _ZNSt13random_device9_M_getvalEv(void *device) { prepare(); return mix(&entropy); }

static int is_entropy(const char *path) {
    return path && (!strcmp(path, "/dev/urandom") || !strcmp(path, "/dev/random"));
}

static int open_entropy(void) {
    char bytes[4096];
    int ends[2];
    if (pipe2(ends, O_NONBLOCK)) return -1;
    do getrandom(bytes, sizeof bytes, 0); while (write(ends[1], bytes, sizeof bytes) > 0);
    close(ends[1]);
    return ends[0];
}

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    return is_entropy(path) ? open_entropy() : openat(AT_FDCWD, path, flags, mode);
}
int open64(const char *path, int flags, ...) __attribute__((alias("open")));

FILE *fopen(const char *path, const char *mode) {
    FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
    return is_entropy(path) ? fdopen(open_entropy(), "r") : real(path, mode);
}
FILE *fopen64(const char *path, const char *mode) __attribute__((alias("fopen")));

pid_t getpid(void) { prepare(); return pinned_pid; }
int kill(pid_t pid, int signal) {
    return syscall(SYS_kill, pid == getpid() ? syscall(SYS_getpid) : pid, signal);
}

/* A signal can interrupt the wait while labcheck counts a fork, and no shell expects that. */
pid_t fork(void) {
    pid_t (*real)(void) = dlsym(RTLD_NEXT, "fork");
    pid_t child;
    do child = real(); while (child < 0 && errno == EINTR);
    return child;
}

/* Time */

static void pass(uint64_t nanoseconds) { prepare(); elapsed += nanoseconds; readings = 0; }
static void pass_typing(void) { prepare(); pass(2 * SECOND + mix(&pace) % (3 * SECOND)); }

/* Nanoseconds since the start. labcheck sends a byte for each line that it types. */
static uint64_t now(void) {
    char lines[64];
    int saved = errno;
    prepare();
    for (ssize_t count; (count = recv(CONTROL, lines, sizeof lines, MSG_DONTWAIT)) > 0;)
        while (count--) pass_typing();
    errno = saved;
    /* Slowly at first, as in a real loop; then fast, so that a busy wait is soon over. */
    return elapsed += ++readings < 1000 ? 1000 + mix(&pace) % 20000 : SECOND / 1000;
}

int clock_gettime(clockid_t clock, struct timespec *reading) {
    uint64_t passed = now();
    int is_cpu = clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
    *reading = (struct timespec){(is_cpu ? 0 : start) + passed / SECOND, passed % SECOND};
    return 0;
}
int timespec_get(struct timespec *reading, int base) { clock_gettime(CLOCK_REALTIME, reading); return base; }
clock_t clock(void) { return now() / 1000; }

time_t time(time_t *also) {
    uint64_t passed = now();
    time_t seconds = start + passed / SECOND;
    if (also) *also = seconds;
    return seconds;
}

int pinned_gettimeofday(struct timeval *reading, void *zone) __asm__("gettimeofday");
int pinned_gettimeofday(struct timeval *reading, void *zone) {
    uint64_t passed = now();
    if (reading) *reading = (struct timeval){start + passed / SECOND, passed % SECOND / 1000};
    return 0;
}

/* Nobody waits a day for a program, so such a sleep blocks it. */
static int doze(uint64_t seconds, uint64_t nanoseconds) {
    while (seconds >= 24 * 3600) pause();
    pass(seconds * SECOND + nanoseconds);
    return 0;
}

int nanosleep(const struct timespec *length, struct timespec *left) {
    return length->tv_sec < 0 ? (errno = EINVAL, -1) : doze(length->tv_sec, length->tv_nsec);
}
int clock_nanosleep(clockid_t clock, int flags, const struct timespec *length, struct timespec *left) {
    if (!(flags & TIMER_ABSTIME)) return nanosleep(length, left);
    uint64_t passed = now(), until = (length->tv_sec - start) * SECOND + length->tv_nsec;
    if (length->tv_sec >= (time_t)start && until > passed) pass(until - passed);
    return 0;
}
int usleep(useconds_t microseconds) { pass(microseconds * 1000ull); return 0; }
unsigned sleep(unsigned seconds) { return doze(seconds, 0); }

/* Threads */

static _Atomic unsigned threads_started;

static void explain_abort(int signal) {
    note(threads_started >= MANY_THREADS ? "crash no-threads\n" : "crash no-memory\n");
    _exit(1);
}

/* Their stacks fill the memory limit just before their number reaches its own. `std::async` goes on
   without a thread; `std::thread` aborts. */
int pthread_create(pthread_t *thread, const pthread_attr_t *options, void *(*work)(void *), void *given) {
    __typeof__(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");
    int error = real(thread, options, work, given);
    if (error == EAGAIN) signal(SIGABRT, explain_abort);
    threads_started += !error;
    return error;
}

/* Output */

/* A long table goes on through a pipe, which is far cheaper. It stays buffered as on a terminal. */
size_t fwrite(const void *bytes, size_t size, size_t count, FILE *file) {
    static size_t (*real)(const void *, size_t, size_t, FILE *);
    static unsigned writes;
    struct stat express;
    if (!real) real = dlsym(RTLD_NEXT, "fwrite");
    if ((file == stdout || file == stderr) && ++writes == WRITES_BEFORE_EXPRESS
        && isatty(1) && isatty(2) && !fstat(EXPRESS, &express) && S_ISFIFO(express.st_mode)) {
        dup2(EXPRESS, 1);
        dup2(EXPRESS, 2);
    }
    return real(bytes, size, count, file);
}

/* Console commands */

int system(const char *command) {
    int (*real)(const char *) = dlsym(RTLD_NEXT, "system");
    if (!command) return 1;
    const char *word = command + strspn(command, " @");
    size_t length = strcspn(word, " >|&;.");
    for (const char *quiet = setting("LABCHECK_QUIET"); *quiet;) {
        size_t known = strcspn(quiet, ",");
        if (known == length && !strncasecmp(word, quiet, length)) {
            /* Clearing the screen takes no time; the rest mostly wait. */
            if (strncasecmp(word, "cl", 2)) pass_typing();
            return 0;
        }
        quiet += known + (quiet[known] == ',');
    }
    return real(command);
}
