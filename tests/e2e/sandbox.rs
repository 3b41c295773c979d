//! Each guard, tried on the test's own files, process and loopback listener.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::bare::{Bare, json, printed};
use crate::support::{requirement, with_status};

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
    TRY("remove it", unlink(FOLDER "gradebook") == 0);
    TRY("link to it", link(FOLDER "gradebook", "mine") == 0);
    TRY("change its mode", chmod(FOLDER "gradebook", 0) == 0);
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

/// Makes labcheck and the `landlock` crate ask for no more than Linux 6.2 has.
const OLDEST_LANDLOCK: &str = r#"
#include <dlfcn.h>
#include <sys/syscall.h>
extern "C" long syscall(long number, long a, long b, long c, long d, long e, long f) {
    if (number == SYS_landlock_create_ruleset && (int)c == 1) return 3;
    return ((decltype(syscall) *)dlsym(RTLD_NEXT, "syscall"))(number, a, b, c, d, e, f);
}
"#;

fn oldest_landlock(bare: &Bare) -> PathBuf {
    let mut compile = Command::new("g++");
    compile.args(["-shared", "-fPIC"]).arg(bare.write("oldest.cpp", OLDEST_LANDLOCK));
    assert!(compile.arg("-o").arg(bare.path("oldest.so")).status().unwrap().success());
    bare.path("oldest.so")
}

#[test]
fn a_program_reaches_nothing_but_its_own_folder() {
    let on = |is_oldest| Bare::for_each_user().into_iter().map(move |bare| (bare, is_oldest));
    for (bare, is_oldest) in on(false).chain(on(true)) {
        let gradebook = bare.write("gradebook", "marks");
        let port = TcpListener::bind("127.0.0.1:0").unwrap();
        let socket = UnixListener::bind(bare.path("socket")).unwrap();
        std::fs::set_permissions(bare.path("socket"), PermissionsExt::from_mode(0o777)).unwrap();
        let mut bystander = bare.command(Path::new("sleep")).arg("300").spawn().unwrap();
        let source = format!(
            "#define FOLDER {:?}\n#define CACHE {:?}\n#define PORT {}\n#define BYSTANDER {}\n{NOSY}",
            bare.path(""),
            bare.cache,
            port.local_addr().unwrap().port(),
            bystander.id(),
        );
        let mut check = bare.check("nosy.c", &source);
        check.envs(is_oldest.then(|| ("LD_PRELOAD", oldest_landlock(&bare))));
        let output = check.env("GRADEBOOK_PASSWORD", "x").output().unwrap();
        let is_unharmed = bystander.try_wait().unwrap().is_none();
        bystander.kill().and_then(|()| bystander.wait()).unwrap();

        let report = json(&output);
        let lines = printed(&report);
        let allowed: Vec<_> = lines.iter().filter_map(|line| line.strip_suffix(": yes")).collect();
        assert_eq!(allowed, ["write its own file", "read a system file", "clear the screen"]);
        assert_eq!(lines.last(), Some(&"lift a limit: no"), "a refused call must not end it");
        assert!(is_unharmed);
        assert_eq!(std::fs::read_to_string(gradebook).unwrap(), "marks");
        port.set_nonblocking(true).and(socket.set_nonblocking(true)).unwrap();
        assert_eq!(port.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
        assert_eq!(socket.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
        let abi = report["sandbox"]["landlock"].as_u64().unwrap();
        assert!(if is_oldest { abi == 3 } else { abi >= 3 }, "{abi}");
        assert_eq!(report["sandbox"]["seccomp"], true);
        assert_eq!(bare.leftovers(), 0);
    }
}

#[test]
fn the_compiler_cannot_include_another_students_work() {
    for bare in Bare::for_each_user() {
        let other = bare.write("other.c", "int main(void) { return the_secret; }");
        let output = bare.check("copy.c", &format!("#include {other:?}")).output().unwrap();
        let report = json(&output);
        assert!(
            requirement(&report, "builds")["message"]
                .as_str()
                .unwrap()
                .contains("Permission denied")
        );
        assert!(!report.to_string().contains("the_secret"));
    }
}

#[test]
fn java_runs_with_threads_and_meets_the_same_walls() {
    for bare in Bare::for_each_user() {
        let gradebook = bare.write("gradebook", "marks");
        let source = format!(
            r#"class Nosy {{ public static void main(String[] args) {{ new Thread(() -> {{
                try {{ new java.io.FileReader({gradebook:?}); }}
                catch (java.io.IOException refused) {{ System.out.println("refused"); }}
            }}).start(); }} }}"#
        );
        assert_eq!(
            printed(&json(&bare.check("Nosy.java", &source).output().unwrap())),
            ["refused"]
        );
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
