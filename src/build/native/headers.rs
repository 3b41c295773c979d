//! What is known about headers: labcheck's stand-ins for other platforms', and the standard ones.

pub const MICROSOFT: &str = "labcheck-microsoft.h";
pub const BSD: &str = "labcheck-bsd.h";

const PROJECT: &str = "#include <stdio.h>\n#include <tchar.h>\n";
const TCHAR: &str =
    "#pragma once\n#define _tmain main\n#define _T(text) text\ntypedef char TCHAR, _TCHAR;\n";

/// Searched after the system's own.
pub const STAND_INS: &[(&str, &str)] = &[
    ("conio.h", include_str!("compat/conio.h")),
    ("windows.h", include_str!("compat/windows.h")),
    (MICROSOFT, include_str!("compat/microsoft.h")),
    (BSD, include_str!("compat/bsd.h")),
    ("stdafx.h", PROJECT),
    ("pch.h", ""),
    ("targetver.h", ""),
    ("sdkddkver.h", ""),
    ("tchar.h", TCHAR),
    ("process.h", "#include <stdlib.h>\n#include <unistd.h>\n#define _getpid getpid\n"),
];

pub fn is_stand_in(header: &str) -> bool {
    STAND_INS.iter().any(|(name, _)| name.eq_ignore_ascii_case(header))
}

/// Visual Studio demands one of these as the first include.
pub fn is_empty_stand_in(header: &str) -> bool {
    ["stdafx.h", "pch.h"].contains(&header)
}

/// Headers that a real toolchain has, though not this one.
pub fn is_from_elsewhere(header: &str) -> bool {
    const KNOWN: &str = "io.h direct.h dos.h graphics.h winsock.h winsock2.h mmsystem.h winuser.h \
        winbase.h wincon.h synchapi.h intrin.h crtdbg.h atlstr.h corecrt_math_defines.h xstring \
        curses.h ncurses.h iostream.h iomanip.h fstream.h alloc.h";
    let header = header.to_ascii_lowercase();
    KNOWN.split_whitespace().any(|known| known == header)
        || ["boost/", "mach/", "mach-o/", "fmt/", "sfml/"]
            .iter()
            .any(|folder| header.starts_with(folder))
}

/// The names that other compilers' headers bring along unasked.
const DECLARATIONS: &[(&str, &str)] = &[
    ("iostream", "cout cin cerr endl"),
    ("string", "string getline to_string stoi stol stoll stod stof"),
    (
        "stdlib.h",
        "rand srand RAND_MAX system exit abs atoi atof malloc free EXIT_SUCCESS EXIT_FAILURE \
         atol atoll calloc realloc labs llabs qsort bsearch strtol strtoll strtoul strtod strtof \
         getenv abort atexit srandom drand48 srand48 lrand48 uint ulong",
    ),
    ("ctime", "time time_t clock clock_t CLOCKS_PER_SEC localtime ctime difftime"),
    (
        "stdio.h",
        "printf scanf getchar putchar puts fgets sprintf snprintf fflush stdin stdout FILE NULL",
    ),
    ("ctype.h", "toupper tolower isdigit isalpha isalnum isspace isupper islower"),
    ("cstring", "strlen strcmp strncmp strcpy strncpy strcat strchr strstr strtok memset memcpy"),
    ("cmath", "sqrt pow floor ceil round fabs fmod log log10 exp sin cos tan acos asin atan M_PI"),
    ("climits", "INT_MAX INT_MIN UINT_MAX LONG_MAX LLONG_MAX CHAR_MAX"),
    ("cfloat", "DBL_MAX DBL_MIN FLT_MAX DBL_EPSILON"),
    (
        "cstdint",
        "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intmax_t uintmax_t \
         intptr_t uintptr_t int_fast32_t int_fast64_t uint_fast32_t uint_fast64_t INT8_MAX INT16_MAX \
         INT16_MIN INT32_MAX INT32_MIN INT64_MAX INT64_MIN UINT8_MAX UINT16_MAX UINT32_MAX UINT64_MAX \
         SIZE_MAX",
    ),
    (BSD, "arc4random arc4random_uniform arc4random_buf"),
    ("stdbool.h", "bool true false"),
    ("cassert", "assert"),
    ("limits", "numeric_limits"),
    ("iomanip", "setw setfill setprecision"),
    (
        "sstream",
        "stringstream istringstream ostringstream basic_stringstream basic_istringstream basic_ostringstream",
    ),
    ("fstream", "fstream ifstream ofstream basic_fstream basic_ifstream basic_ofstream"),
    ("vector", "vector"),
    ("array", "array"),
    ("map", "map"),
    ("set", "set"),
    ("unordered_map", "unordered_map"),
    ("tuple", "tuple tie make_tuple"),
    ("memory", "unique_ptr shared_ptr make_unique make_shared"),
    ("functional", "function"),
    ("stdexcept", "runtime_error invalid_argument out_of_range"),
    ("numeric", "accumulate iota"),
    ("chrono", "chrono"),
    ("thread", "this_thread"),
    (
        "random",
        "mt19937 random_device default_random_engine uniform_int_distribution uniform_real_distribution",
    ),
    (
        "algorithm",
        "sort find find_if count count_if min max swap fill copy reverse transform replace remove \
         remove_if shuffle random_shuffle all_of any_of none_of for_each min_element max_element \
         minmax minmax_element clamp stable_sort partial_sort nth_element is_sorted unique \
         binary_search lower_bound upper_bound next_permutation prev_permutation generate_n \
         copy_if copy_n find_if_not find_first_of adjacent_find replace_if reverse_copy \
         make_heap push_heap pop_heap sort_heap set_union set_intersection set_difference",
    ),
    (
        MICROSOFT,
        "scanf_s sscanf_s fscanf_s printf_s fprintf_s sprintf_s strcpy_s strncpy_s strcat_s gets_s \
         gets fopen_s localtime_s _stricmp stricmp _strcmpi strcmpi _strnicmp _strupr _strlwr strupr \
         strlwr itoa _itoa _itoa_s _sleep _countof __int64 _flushall",
    ),
];

pub fn declaring(name: &str) -> Option<&'static str> {
    let declares = |(_, names): &&(&str, &str)| names.split_whitespace().any(|known| known == name);
    DECLARATIONS.iter().find(declares).map(|(header, _)| *header)
}

pub fn is_standard(header: &str) -> bool {
    const ALSO: &[&str] = &["cstdlib", "cstdio", "cctype", "time.h", "string.h", "math.h"];
    ALSO.contains(&header) || DECLARATIONS.iter().any(|(known, _)| *known == header)
}

/// Names that Linux's C library takes for itself, and that are free on Windows.
pub fn is_taken_here(name: &str) -> bool {
    const TAKEN: &str = "random srandom index rindex y0 y1 yn j0 j1 jn gamma sleep pause link read \
        write select alarm access nice sync pipe signal timezone daylight uint ulong";
    TAKEN.split_whitespace().any(|taken| taken == name)
}
