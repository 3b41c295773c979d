/* Preloaded into labcheck, to imitate other kernels. PRETEND holds any of these words:
   abiN         Landlock says that it has that ABI, so labcheck asks no more of it
   no-scopes    it rejects the scopes of ABI 6
   no-listener  seccomp gives no notifications
   no-syscall   there is no /proc/PID/task/TID/syscall */
#include <dlfcn.h>
#include <errno.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

static const char *pretends(const char *word) { return strstr(getenv("PRETEND"), word); }
static long fail(int error) { errno = error; return -1; }

long syscall(long number, long a, long b, long c, long d, long e, long f) {
    if (number == SYS_landlock_create_ruleset) {
        if ((int)c == 1 && pretends("abi")) return pretends("abi")[3] - '0';
        if (a && b >= 24 && ((long *)a)[2] && pretends("no-scopes")) return fail(EINVAL);
    }
    if (number == SYS_seccomp && b & SECCOMP_FILTER_FLAG_NEW_LISTENER && pretends("no-listener")) return fail(EBUSY);
    return ((__typeof__(syscall) *)dlsym(RTLD_NEXT, "syscall"))(number, a, b, c, d, e, f);
}

int open64(const char *path, int flags, int mode) {
    if (strstr(path, "/syscall") && pretends("no-syscall")) return fail(ENOENT);
    return ((__typeof__(open64) *)dlsym(RTLD_NEXT, "open64"))(path, flags, mode);
}
