/* Preloaded into a native program: scripts its draws, and pins its clock, id and entropy. It
   is the program's fork server too. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { CONTROL = 3, EXPRESS = 4, MOST_NOTES = 2000, WRITES_BEFORE_EXPRESS = 4000, MANY_THREADS = 8 };
enum { MOST_HELD = 64, LONGEST_REQUEST = 128 * 1024, HANDSHAKE = 0x7fffffff };
#define SECOND 1000000000ull

static const char *draws = "", *next_draw = "", *held_sites = "";
static uint64_t range = FINEST, start, entropy, elapsed, pace;
static unsigned readings, draws_noted, seeds_noted, draws_held;
static pid_t pinned_pid;
static struct random_data generator;
static char generator_state[128];
static char *stack_top;
/* Where the program's own instructions lie. */
static uintptr_t code_start, code_end;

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

static void steer(const char *line) {
    char *rest;
    if (*line == '!') {
        int nowhere = openat(AT_FDCWD, "/dev/null", O_WRONLY);
        dup2(nowhere, 2);
        close(nowhere);
        line++;
    }
    start = strtoull(line, &rest, 10);
    entropy = strtoull(rest, &rest, 10);
    uint64_t salt = strtoull(rest, &rest, 10);
    held_sites = rest + (*rest == ' ');
    const char *gap = strchr(held_sites, ' ');
    next_draw = draws = gap ? gap + 1 : "";
    pinned_pid = 1000 + mix(&entropy) % 30000;
    pace = mix(&entropy);
    elapsed = mix(&entropy) % (SECOND / 2);
    entropy ^= salt;
    if (salt) pinned_pid = 1000 + mix(&entropy) % 30000;
}

/* The first object is the program. */
static int find_code(struct dl_phdr_info *program, size_t size, void *nothing) {
    for (const ElfW(Phdr) *part = program->dlpi_phdr; part < program->dlpi_phdr + program->dlpi_phnum; part++) {
        if (part->p_type != PT_LOAD || !(part->p_flags & PF_X)) continue;
        code_start = program->dlpi_addr + part->p_vaddr;
        code_end = code_start + part->p_memsz;
    }
    return 1;
}

/* Another library's constructor may call in before ours has run. */
__attribute__((constructor)) static void prepare(void) {
    static char spare_stack[65536];
    if (pinned_pid) return;
    stack_top = __builtin_frame_address(0);
    steer(setting("LABCHECK_STEERING"));
    if (*setting("LABCHECK_SMALL_RAND")) range = 32768;
    dl_iterate_phdr(find_code, 0);
    initstate_r(1, generator_state, sizeof generator_state, &generator);
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, 0);
    struct sigaction action = {.sa_sigaction = explain_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
    sigaction(SIGSEGV, &action, 0);
}

/* The fork server; linux/server.rs has the protocol. It takes nothing from the heap, so that every
   child finds memory as a new process would. */

typedef int main_function(int, char **, char **);
static main_function *their_main;
static char *their_args[LONGEST_REQUEST + 2];
static int their_count;

static int main_with_their_args(int count, char **args, char **environment) {
    return their_main(their_count, their_args, environment);
}

static void read_request(char *name) {
    static char variable[LONGEST_REQUEST + 32];
    char *line = stpcpy(variable, "LABCHECK_STEERING=");
    uint32_t length;
    if (recv(CONTROL, &length, sizeof length, MSG_WAITALL) != sizeof length) kill(0, SIGKILL);
    length = be32toh(length);
    if (recv(CONTROL, line, length, MSG_WAITALL) != length) kill(0, SIGKILL);
    their_args[their_count++] = name;
    for (char *arg = strchr(line, 0) + 1; arg < line + length; arg = strchr(arg, 0) + 1) their_args[their_count++] = arg;
    /* For the programs that this one starts. */
    putenv(variable);
    steer(line);
}

/* Returns in each child. */
static void serve(void) {
    pid_t (*real_fork)(void) = dlsym(RTLD_NEXT, "fork");
    char unread[512];
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    for (pid_t child; (child = real_fork());) {
        int status;
        if (child < 0 || waitpid(child, &status, 0) < 0) kill(0, SIGKILL);
        while (recv(CONTROL, unread, sizeof unread, MSG_DONTWAIT) > 0) {}
        syscall(SYS_kill, HANDSHAKE, status);
    }
    syscall(SYS_kill, HANDSHAKE, 0);
    sigprocmask(SIG_SETMASK, &before, 0);
}

/* The libraries are loaded by now, and the program's own constructors have not run. */
int __libc_start_main(main_function *main, int count, char **args, void *a, void *b, void *c, void *d) {
    __typeof__(__libc_start_main) *real = dlsym(RTLD_NEXT, "__libc_start_main");
    prepare();
    stack_top = __builtin_frame_address(0);
    if (!strcmp(setting("LABCHECK_STEERING"), "serve")) {
        serve();
        read_request(args[0]);
        their_main = main;
        main = main_with_their_args;
        errno = 0;
    }
    return real(main, count, args, a, b, c, d);
}

/* Draws */

/* A hash of the innermost return addresses in the program. Without optimisation each frame points to
   the one before it; a pointer is followed only up the main stack, which is all there to be read. */
static uint32_t site_of(void **frame, int depth) {
    uint64_t hash = 0;
    while (depth-- && (uintptr_t)frame[1] - code_start < code_end - code_start) {
        hash += (uintptr_t)frame[1] - code_start;
        hash = mix(&hash);
        void **outer = *frame;
        if ((uintptr_t)stack_top - (uintptr_t)frame > 8 << 20 || outer <= frame || outer > (void **)stack_top - 2) break;
        frame = outer;
    }
    return hash;
}

static int is_held(uint32_t site) {
    for (char *at = (char *)held_sites; *at > ' '; at += *at == ',')
        if (strtoul(at, &at, 10) == site) return 1;
    return 0;
}

/* `frame` is that of the function which the program called. engines.cpp calls these two as well. */
struct draw labcheck_begin_draw(void *frame, int depth, uint64_t bound) {
    prepare();
    struct draw point = {.n = 1, .bound = bound, .is_logged = draws_noted < MOST_NOTES};
    if (point.is_logged || *held_sites > ' ') point.site = site_of(frame, depth);
    if (is_held(point.site)) {
        point.is_logged = 0;
        point.is_scripted = draws_held < MOST_HELD;
        draws_held += point.is_scripted;
    } else if (*draws) {
        char *end;
        point.k = strtoull(next_draw, &end, 10);
        point.n = strtoull(end + 1, &end, 10);
        point.is_scripted = 1;
        next_draw = *end ? end + 1 : draws;
    }
    return point;
}

void labcheck_log_draw(struct draw point) {
    char text[80];
    if (!point.is_logged) return;
    draws_noted++;
    snprintf(text, sizeof text, "draw %lu/%lu %u %lu\n", point.k, point.n, point.site, point.bound);
    note(text);
}

enum source { SEEDED, ENTROPY };

static struct draw draw_in(void *frame, enum source source, uint64_t bound) {
    struct draw point = labcheck_begin_draw(frame, SITE_DEPTH, bound);
    if (!point.is_scripted) {
        int32_t value;
        if (source == SEEDED) random_r(&generator, &value);
        else value = mix(&entropy) >> 33;
        point.k = value;
        point.n = FINEST;
    }
    labcheck_log_draw(point);
    return point;
}
#define DRAW(source, bound) draw_in(__builtin_frame_address(0), source, bound)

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

int rand(void) { struct draw point = DRAW(SEEDED, 0); return whole(point, range); }
long random(void) { return whole(DRAW(SEEDED, 0), FINEST); }
long lrand48(void) { return whole(DRAW(SEEDED, 0), FINEST); }
double drand48(void) { return fraction(DRAW(SEEDED, 0)); }
uint32_t arc4random_uniform(uint32_t bound) { struct draw point = DRAW(ENTROPY, bound); return point.k * bound / point.n; }

uint32_t arc4random(void) {
    struct draw point = DRAW(ENTROPY, 0);
    return whole(point, 2ull * FINEST) | (point.is_scripted ? 0 : mix(&entropy) & 1);
}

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

/* The program's own opens come this way, and the C library's do not. */
static void note_if_refused(const char *path) {
    char text[200];
    if (errno == EACCES) snprintf(text, sizeof text, "refused %.180s\n", path), note(text);
}

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    int opened = is_entropy(path) ? open_entropy() : openat(AT_FDCWD, path, flags, mode);
    if (opened < 0) note_if_refused(path);
    return opened;
}
int open64(const char *path, int flags, ...) __attribute__((alias("open")));

FILE *fopen(const char *path, const char *mode) {
    FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
    FILE *opened = is_entropy(path) ? fdopen(open_entropy(), "r") : real(path, mode);
    if (!opened) note_if_refused(path);
    return opened;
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

/* A C++ locale such as "en_US.UTF-8" may not be installed here. */
void *__newlocale(int parts, const char *name, void *base) {
    void *(*real)(int, const char *, void *) = dlsym(RTLD_NEXT, "__newlocale");
    void *found = real(parts, name, base);
    return found ? found : real(parts, "C", base);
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
