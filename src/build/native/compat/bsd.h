/* macOS and glibc 2.36 have these. With an older glibc, they are found in labcheck's shim. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

#if defined __GLIBC__ && __GLIBC__ == 2 && __GLIBC_MINOR__ < 36
#define arc4random() ((uint32_t (*)(void))dlsym(0, "arc4random"))()
#define arc4random_uniform(bound) ((uint32_t (*)(uint32_t))dlsym(0, "arc4random_uniform"))(bound)
#define arc4random_buf(buffer, size) ((void (*)(void *, size_t))dlsym(0, "arc4random_buf"))(buffer, size)
#endif
