/* Stands in for the console functions of Windows. */
#pragma once
#include <stdio.h>
#include <termios.h>

/* Declared by hand: <unistd.h> would take names that a student may use. */
#ifdef __cplusplus
extern "C"
#endif
long labcheck_read(int, void *, size_t) __asm__("read");

static int labcheck_looks;

static inline int _getch(void) {
    struct termios before, keys;
    unsigned char key = '\n';
    fflush(stdout);
    tcgetattr(0, &before);
    keys = before;
    keys.c_lflag &= ~ICANON;
    tcsetattr(0, TCSANOW, &keys);
    labcheck_read(0, &key, 1);
    tcsetattr(0, TCSANOW, &before);
    labcheck_looks = 0;
    return key == '\n' ? '\r' : key;
}

/* A key comes after a few looks, so that waiting for one ends, and so does draining them. */
static inline int _kbhit(void) { return ++labcheck_looks > 3; }
static inline int _getche(void) { return _getch(); }
static inline int _putch(int key) { return putchar(key); }
static inline int getch(void) { return _getch(); }
static inline int getche(void) { return _getch(); }
static inline int kbhit(void) { return _kbhit(); }
#define clrscr() ((void)0)

#undef ECHO
#undef B0
