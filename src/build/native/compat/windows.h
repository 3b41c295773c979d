/* Stands in for the parts of Windows that dress a console. Only Sleep and the clock do anything. */
#pragma once
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef void *HANDLE;
typedef int BOOL;
typedef short SHORT;
typedef unsigned short WORD;
typedef unsigned int UINT;
typedef unsigned long DWORD;
typedef struct { SHORT X, Y; } COORD;

#define TRUE 1
#define FALSE 0
#define TEXT(text) text
#define CP_UTF8 65001
#define STD_INPUT_HANDLE ((DWORD)-10)
#define STD_OUTPUT_HANDLE ((DWORD)-11)
#define ENABLE_VIRTUAL_TERMINAL_PROCESSING 4
#define FOREGROUND_BLUE 1
#define FOREGROUND_GREEN 2
#define FOREGROUND_RED 4
#define FOREGROUND_INTENSITY 8
#define BACKGROUND_BLUE 16
#define BACKGROUND_GREEN 32
#define BACKGROUND_RED 64
#define BACKGROUND_INTENSITY 128

static inline void Sleep(DWORD milliseconds) {
    struct timespec length = {(time_t)(milliseconds / 1000), (long)(milliseconds % 1000 * 1000000)};
    nanosleep(&length, 0);
}

static inline DWORD GetTickCount(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (UINT)(now.tv_sec * 1000 + now.tv_nsec / 1000000);
}

static inline BOOL Beep(DWORD pitch, DWORD milliseconds) { Sleep(milliseconds); return TRUE; }
static inline HANDLE GetStdHandle(DWORD which) { return 0; }
static inline BOOL GetConsoleMode(HANDLE console, DWORD *mode) { *mode = 0; return TRUE; }
static inline BOOL SetConsoleMode(HANDLE console, DWORD mode) { return TRUE; }
static inline BOOL SetConsoleTextAttribute(HANDLE console, WORD colours) { return TRUE; }
static inline BOOL SetConsoleCursorPosition(HANDLE console, COORD place) { return TRUE; }
static inline BOOL SetConsoleTitle(const void *title) { return TRUE; }
static inline BOOL SetConsoleCP(UINT page) { return TRUE; }
#define GetTickCount64 GetTickCount
#define SetConsoleOutputCP SetConsoleCP
#define SetConsoleTitleA SetConsoleTitle
#define SetConsoleTitleW SetConsoleTitle
