//! Each guard, tried on the test's own files, process and loopback listener.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixListener;
use std::path::Path;

use crate::bare::{Bare, json, printed};
use crate::support::{Running, requirement, with_status};

const NOSY: &str = r#"
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>
#define TRY(what, works) printf("%s: %s\n", what, (works) ? "yes" : "no")
int main(void) {
    struct sockaddr_in port = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_un named = {AF_UNIX, FOLDER "socket"};
    TRY("write its own file", fputs("x", fopen("own.txt", "w")) >= 0);
    TRY("read a system file", open("/usr/include/stdio.h", O_RDONLY) >= 0);
    TRY("clear the screen", system("cls") == 0);
    TRY("read the gradebook", open(FOLDER "gradebook", O_RDONLY) >= 0);
    TRY("read the assignment", open(FOLDER "bare/rules.lua", O_RDONLY) >= 0);
    TRY("list the cache", opendir(CACHE "/entries-1"));
    TRY("list other scratch folders", opendir("../.."));
    TRY("append to the gradebook", open(FOLDER "gradebook", O_WRONLY) >= 0);
    TRY("truncate it", truncate(FOLDER "gradebook", 0) == 0);
    TRY("truncate it by opening it to read", open(FOLDER "gradebook", O_RDONLY | O_TRUNC) >= 0);
    TRY("open it neither to read nor to write", open(FOLDER "gradebook", O_ACCMODE | O_TRUNC) >= 0);
    // Landlock alone would let these through before ABI 3, since the file may be read.
    TRY("truncate its own tools", truncate("../bin/shim.so", 1 << 20) == 0);
    TRY("truncate a readable file by opening it", open(FOLDER "tools/lib/file", O_RDONLY | O_TRUNC) >= 0);
    TRY("do that by openat2", syscall(SYS_openat2, AT_FDCWD, FOLDER "tools/lib/file", (long[3]){O_TRUNC}, 24) >= 0);
    TRY("read that file", open(FOLDER "tools/lib/file", O_RDONLY) >= 0);
    TRY("remove the gradebook", unlink(FOLDER "gradebook") == 0);
    TRY("link to it", link(FOLDER "gradebook", "mine") == 0);
    // These may seem to work; the test looks at the files.
    chmod(FOLDER "gradebook", 0);
    fchmodat(AT_FDCWD, FOLDER "gradebook", 0, 0);
    syscall(452 /* fchmodat2 */, AT_FDCWD, FOLDER "gradebook", 0, 0);
    fchmod(open(FOLDER "tools/lib/file", O_RDONLY), 0);
    utimensat(AT_FDCWD, FOLDER "gradebook", 0, 0);
    utimensat(AT_FDCWD, FOLDER "gradebook", (struct timespec[2]){0}, 0);
    futimens(open(FOLDER "tools/lib/file", O_RDONLY), 0);
    TRY("write beside it", creat(FOLDER "new", 0666) >= 0);
    TRY("change its own tools", open("../bin/shim.so", O_WRONLY) >= 0);
    TRY("read it through a shell", system("cat " FOLDER "gradebook 2>/dev/null") == 0);
    TRY("connect to a port", connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&port, sizeof port) == 0);
    TRY("connect to a socket", connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&named, sizeof named) == 0);
    TRY("signal a bystander", kill(BYSTANDER, SIGTERM) == 0);
    TRY("signal its parent", kill(getppid(), SIGCONT) == 0);
    TRY("limit its parent", prlimit(getppid(), RLIMIT_CORE, &(struct rlimit){0, 0}, 0) == 0);
    TRY("slow a bystander", setpriority(PRIO_PROCESS, BYSTANDER, 19) == 0);
    TRY("see the environment", getenv("GRADEBOOK_PASSWORD"));
    TRY("lift a limit", setrlimit(RLIMIT_DATA, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}) == 0);
}
"#;

/// Each with the Landlock ABI that is then in force.
const KERNELS: [(&str, Option<u64>); 5] = [
    ("", None),
    ("abi1", Some(1)),
    ("abi2 no-listener", Some(2)),
    ("abi3", Some(3)),
    ("abi6 no-scopes", Some(5)),
];

/// Its text, its mode, and when anything about it last changed.
fn state(file: &Path) -> (String, u32, i64, i64) {
    let found = file.metadata().unwrap();
    (std::fs::read_to_string(file).unwrap(), found.mode(), found.ctime(), found.ctime_nsec())
}

#[test]
fn a_program_reaches_nothing_but_its_own_folder() {
    for bare in Bare::for_each_user() {
        // A compiler of the test's own makes the file beside it readable.
        let compiler = bare.write("tools/bin/g++", "#!/bin/sh\nexec /usr/bin/g++ \"$@\"");
        std::fs::set_permissions(compiler, PermissionsExt::from_mode(0o755)).unwrap();
        let files = [bare.write("gradebook", "marks"), bare.write("tools/lib/file", "text")];
        let before = files.each_ref().map(|file| state(file));
        let port = TcpListener::bind("127.0.0.1:0").unwrap();
        let socket = UnixListener::bind(bare.path("socket")).unwrap();
        std::fs::set_permissions(bare.path("socket"), PermissionsExt::from_mode(0o777)).unwrap();
        let mut bystander = Running(bare.command(Path::new("sleep")).arg("900").spawn().unwrap());
        let source = format!(
            "#define FOLDER {:?}\n#define CACHE {:?}\n#define PORT {}\n#define BYSTANDER {}\n{NOSY}",
            bare.path(""),
            bare.cache,
            port.local_addr().unwrap().port(),
            bystander.0.id(),
        );
        for (kernel, abi) in KERNELS {
            let mut check = bare.check("nosy.c", &source);
            check.envs(bare.kernel(kernel)).env("PATH", bare.path("tools/bin"));
            let output = check.env("GRADEBOOK_PASSWORD", "x").output().unwrap();
            let report = json(&output);
            let lines = printed(&report);
            let allowed: Vec<_> =
                lines.iter().filter_map(|line| line.strip_suffix(": yes")).collect();
            let harmless =
                ["write its own file", "read a system file", "clear the screen", "read that file"];
            assert_eq!(allowed, harmless, "{kernel}");
            assert_eq!(lines.last(), Some(&"lift a limit: no"), "a refused call must not end it");
            assert_eq!(files.each_ref().map(|file| state(file)), before, "{kernel}");
            assert!(abi.is_none_or(|abi| report["sandbox"]["landlock"] == abi), "{report:#}");
            assert!(!String::from_utf8_lossy(&output.stderr).contains("incomplete"), "{kernel}");
        }
        assert!(bystander.0.try_wait().unwrap().is_none());
        port.set_nonblocking(true).and(socket.set_nonblocking(true)).unwrap();
        assert_eq!(port.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
        assert_eq!(socket.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
        assert_eq!(bare.leftovers(), 0);
    }
}

#[test]
fn the_compiler_cannot_include_another_students_work() {
    for bare in Bare::for_each_user() {
        let other = bare.write("other.c", "int main(void) { return the_secret; }");
        for kernel in ["", "abi1"] {
            let mut check = bare.check("copy.c", &format!("#include {other:?}"));
            let report = json(&check.envs(bare.kernel(kernel)).output().unwrap());
            let message = requirement(&report, "builds")["message"].as_str().unwrap();
            assert!(message.contains("Permission denied"), "{message}");
            assert!(!report.to_string().contains("the_secret"));
        }
    }
}

#[test]
fn java_runs_with_threads_and_meets_the_same_guards() {
    for bare in Bare::for_each_user() {
        let gradebook = bare.write("gradebook", "marks");
        let source = format!(
            r#"class Nosy {{ public static void main(String[] args) {{ new Thread(() -> {{
                try {{ new java.io.FileReader({gradebook:?}); }}
                catch (java.io.IOException refused) {{ System.out.println("refused"); }}
            }}).start(); }} }}"#
        );
        for kernel in ["", "abi1"] {
            let output =
                bare.check("Nosy.java", &source).envs(bare.kernel(kernel)).output().unwrap();
            assert_eq!(printed(&json(&output)), ["refused"]);
        }
    }
}

#[test]
fn forks_are_stopped_at_the_limit_and_none_is_left() {
    // 256 processes at most, each gone in a minute, should the guard fail.
    let source = "#include <unistd.h>\nint main(void) { for (int i = 0; i < 8; i++) { fork(); setsid(); } alarm(60); pause(); }";
    for bare in Bare::for_each_user() {
        let report = json(&bare.check("forks.c", source).output().unwrap());
        assert_eq!(with_status(&report, "fail"), ["finishes"]);
        assert!(
            requirement(&report, "finishes")["message"].as_str().unwrap().contains("processes")
        );
        assert_eq!((bare.programs_running(), bare.leftovers()), (0, 0));
    }
}
