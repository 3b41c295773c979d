//! `serve`: its routes, its limits and its queue.

use std::io::{Cursor, Read, Write};
use std::net::{TcpListener, TcpStream};

use predicates::str::contains;

use crate::browser::Browser;
use crate::server::{Form, JSON, Server};
use crate::sums::{self, SECRETS, Sums, assert_has, assert_no_secret};
use crate::support::{requirement, with_status, without_landlock};

const CHECK: &str = "/check/sums";
const JAVA: &str = "public class Lab { public static void main(String[] a) {} }";

fn zip_of(name: &str, content: &[u8]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(content).unwrap();
    zip.finish().unwrap().into_inner()
}

#[test]
fn files_a_zip_and_pasted_code_get_the_report_that_check_gives() {
    let sums = Sums::new();
    let server = Server::start(sums.folder(), &[]);
    let answer = server.post(CHECK, &[JSON], &Form::with_file("a.cpp", sums::wrong()));
    assert_eq!(answer.headers["content-type"], "application/json");
    assert_eq!(answer.json(), sums.report(sums::wrong()));

    let in_two = format!("#include \"add.h\"\n{}", sums::printing("add(a, b)"));
    for form in [
        Form::with_file("a.cpp", in_two).file("add.h", "int add(int a, int b) { return a + b; }"),
        Form::with_file("Lab 1.zip", zip_of("Lab 1/a.cpp", sums::correct().as_bytes())),
        Form::with_file("", "").field("text", &sums::correct()),
    ] {
        assert_eq!(server.post(CHECK, &[JSON], &form).json()["score"], 8.0);
    }
    let page = server.post(CHECK, &[], &Form::with_file("a.cpp", sums::wrong()));
    assert_has(&page.text, &["<!doctype html>", "The total is not 7.", "</html>"]);
}

#[test]
fn students_who_upload_at_once_get_their_own_reports_and_nothing_is_kept() {
    let sums = Sums::new();
    let server = Server::start(sums.folder(), &[]);
    std::thread::scope(|scope| {
        for student in 770_001..770_007 {
            let server = &server;
            scope.spawn(move || {
                let form = Form::with_file("a.cpp", sums::printing(&format!("{student} /*mine*/")));
                let report = server.post(CHECK, &[JSON], &form).json();
                assert_eq!(requirement(&report, "total")["appeared"], student.to_string());
            });
        }
    });
    let files = walkdir::WalkDir::new(server.home.path()).into_iter().map(Result::unwrap);
    let theirs = regex::bytes::Regex::new(r"/\*mine\*/|Total: |Second: ").unwrap();
    for file in files.filter(|entry| entry.file_type().is_file()) {
        assert!(!theirs.is_match(&std::fs::read(file.path()).unwrap()), "{file:?} was kept");
    }
}

#[test]
fn hidden_cases_are_neither_run_nor_within_reach() {
    let sums = Sums::new();
    let server = Server::start(sums.folder(), &[]);
    assert_no_secret(&server.get(CHECK).text);
    let answer =
        server.post(CHECK, &[JSON], &Form::with_file("a.cpp", sums::wrong_only_when_hidden()));
    assert_eq!(answer.json()["score"], 8.0);
    assert_no_secret(&answer.text);

    let manifest = sums.folder().join("assignment.toml");
    assert_has(&std::fs::read_to_string(&manifest).unwrap(), &SECRETS[..2]);
    let show = format!(
        "if (FILE *f = fopen({manifest:?}, \"r\")) while ((a = getc(f)) > 0) putchar(a); \
         else puts(\"refused\");"
    );
    for (source, sign) in
        [(sums::program(&show), "refused"), (format!("#include {manifest:?}\n"), "assignment.toml")]
    {
        let answer = server.post(CHECK, &[JSON], &Form::with_file("a.cpp", source));
        assert_has(&answer.text, &[sign]);
        assert_no_secret(&answer.text);
    }
}

#[test]
fn bad_uploads_are_refused_with_the_cause() {
    let sums = Sums::new();
    let server = Server::start(sums.folder(), &["--upload-mb", "1"]);
    let large = vec![b' '; 2 << 20];
    for (form, status, words) in [
        (Form::with_file("", ""), 400, "No program came"),
        (Form::with_file("a.cpp", "x").field("text", "y"), 400, "one or the other"),
        (Form::with_file("essay.docx", "words"), 422, "essay.docx"),
        (Form::default().field("text", JAVA), 422, "no C++ source (.cpp) here, only Lab.java"),
        (Form::with_file("lab.zip", "PK\x03\x04 cut short"), 422, "lab.zip"),
        (Form::with_file("a.cpp", &large), 413, "1 MB"),
        (
            Form::with_file("a.zip", zip_of("a.cpp", &b"int a;\n".repeat(140_000)))
                .file("b.cpp", &large[..500_000]),
            413,
            "1 MB",
        ),
    ] {
        server.post(CHECK, &[], &form).assert_refused(status, words);
        let answer = server.post(CHECK, &[JSON], &form);
        assert_has(answer.json()["error"].as_str().unwrap(), &[words]);
    }
    let form = Form::with_file("<b>.docx", "x");
    server.post(CHECK, &[], &form).assert_refused(422, "&lt;b&gt;.docx");
    server.post("/check/other", &[JSON], &form).assert_refused(404, "sums");
    server.get("/sums/assignment.toml").assert_refused(404, "no page");

    // The refusal does not wait for an upload that is announced as too large.
    let mut stream = TcpStream::connect(&server.address).unwrap();
    write!(stream, "POST {CHECK} HTTP/1.1\r\nHost: a\r\nContent-Length: 9999999999\r\n\r\n")
        .unwrap();
    let mut status = [0; 12];
    stream.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 413");
}

#[test]
fn the_course_code_is_asked_for_once_and_pasted_code_survives_a_slip() {
    let sums = Sums::new();
    let server = Server::start(sums.folder(), &["--code", "falcon"]);
    let pasted = Form::default().field("text", &sums::correct());
    assert!(!server.get("/").text.contains("falcon"));
    server.post(CHECK, &[JSON], &pasted).assert_refused(403, "course code");
    let slip = server.post(CHECK, &[], &pasted.clone().field("code", "falcom"));
    slip.assert_refused(403, "#include &lt;stdio.h&gt;");
    server.post(CHECK, &[("cookie", &slip.cookies())], &pasted).assert_refused(403, "course code");

    let admitted = server.post(CHECK, &[JSON], &pasted.clone().field("code", "falcon"));
    let again = server.post(CHECK, &[JSON, ("cookie", &admitted.cookies())], &pasted);
    assert_eq!((admitted.status, again.status), (200, 200));
}

#[test]
fn a_cookie_is_no_way_to_guess_the_code_past_the_rate_limit() {
    let sums = Sums::new();
    let server = Server::start(sums.folder(), &["--code", "falcon", "--rate", "1"]);
    let browser = server.get("/").cookies();
    let typed = Form::default().field("code", "falcon");
    let right = server.post(CHECK, &[("cookie", &browser)], &typed).cookies();
    assert_has(&right, &["labcheck-pass="]);
    let [right, wrong] = [right, format!("labcheck-pass={}", "0".repeat(64))].map(|pass| {
        let cookies = format!("{browser}; {pass}");
        let refused = server.post(CHECK, &[("cookie", &cookies)], &Form::default());
        let asks = |page: &str| page.contains("Course code");
        let page = server.get_with_cookies("/", &cookies);
        (refused.status, refused.cookies(), asks(&refused.text), asks(&page.text))
    });
    assert_eq!((right.0, &right), (429, &wrong));
}

#[test]
fn the_boxes_go_back_as_they_came_and_large_work_is_named() {
    let sums = Sums::new();
    let server = Server::start(sums.folder(), &[]);
    let in_a_box =
        |form: Form, name: &str, text: &str| form.field("name", name).field("source", text);
    let odd = format!("\n// </textarea> \x1b\n{}", sums::correct());
    let form = in_a_box(in_a_box(Form::default(), "\"a\".cpp", &odd), "b.cpp", &sums::wrong());
    let page = server.post(CHECK, &[], &form.field("leave-out", "on")).text;
    let kept = [
        ">\n\n// &lt;/textarea&gt; \x1b\n",
        "value=\"&quot;a&quot;.cpp\"",
        "\"leave-out\" checked",
    ];
    assert_has(&page.replace("&#x2f;", "/"), &kept);
    assert_has(&page, &["8 of 10 points so far: none lost"]);

    let large = format!("{}//{}", sums::correct(), "x".repeat(300_000));
    let page = server.post(CHECK, &[], &Form::with_file("a.cpp", large)).text;
    assert_has(&page, &["too large to show here", "none lost"]);
    assert!(page.len() < 100_000);
}

#[test]
fn one_browser_is_slowed_down_and_not_its_whole_campus() {
    let sums = Sums::new();
    let server = Server::start(sums.folder(), &["--rate", "1"]);
    let [eager, neighbour] = [(); 2].map(|()| server.get("/").cookies());
    let post = |cookie: &str| server.post(CHECK, &[("cookie", cookie)], &Form::with_file("", ""));
    post(&eager).assert_refused(400, "No program came");
    let refused = post(&eager);
    refused.assert_refused(429, "Your browser has reached the limit of 1 a minute");
    assert!(refused.headers.contains_key("retry-after"));
    post(&neighbour).assert_refused(400, "No program came");
    let without_cookies = (0..300).map(|_| post("")).find(|answer| answer.status == 429);
    without_cookies.unwrap().assert_refused(429, "Your network");
}

#[test]
fn the_queue_shows_places_refuses_when_full_and_gets_past_a_runaway() {
    let browser = Browser::start_impatient();
    let sums = Sums::new();
    // Checks that sit idle for long hold both lanes at no cost, while the test looks at the queue.
    let manifest = std::fs::read_to_string(sums.folder().join("assignment.toml")).unwrap();
    sums.write("sums/assignment.toml", manifest + "limits = { wall_seconds = 80 }\n");
    let server = Server::start(sums.folder(), &["--jobs", "1", "--queue", "2"]);
    let idle =
        Form::with_file("a.cpp", format!("#include <unistd.h>\n{}", sums::program("pause();")));
    let correct = Form::with_file("a.cpp", sums::correct());

    let mut slow = server.visit(CHECK, &idle);
    slow.wait_for("Checking your program now");
    assert_eq!(server.post(CHECK, &[JSON], &correct).json()["score"], 8.0);
    let mut also_slow = server.visit(CHECK, &idle);
    also_slow.wait_for("Checking your program now");

    let mut first = server.visit(CHECK, &correct);
    first.wait_for("You are number 1 in the queue");
    let mut second = server.visit(CHECK, &correct);
    second.wait_for("You are number 2 in the queue");
    server.post(CHECK, &[JSON], &correct).assert_refused(503, "The queue is full");
    server.post(CHECK, &[], &correct).assert_refused(503, "#include &lt;stdio.h&gt;");
    drop(first);
    second.wait_for("You are number 1 in the queue");

    let Some(browser) = browser else { return };
    browser.open(&server.url("/"));
    browser.send_keys("#text", "int main() {}");
    browser.click("#check");
    assert_eq!(browser.text(".place-2 .score"), "You are number 2 in the queue.");
    drop(second);
    assert_eq!(browser.text(".place-1 .score"), "You are number 1 in the queue.");
    assert_eq!(browser.text(".place-2"), "");
}

#[test]
fn an_endless_loop_gets_its_report() {
    let sums = Sums::new();
    let spin = sums::program("for (volatile long n = 0; n < 100000000000; n = n + 1) {}");
    let server = Server::start(sums.folder(), &[]);
    let report = server.post(CHECK, &[JSON], &Form::with_file("a.cpp", spin)).json();
    assert_eq!(with_status(&report, "fail"), ["finishes"]);
}

#[test]
fn a_broken_rule_is_no_grade_and_shows_nothing_of_the_server() {
    let sums = Sums::new();
    sums.write("sums/rules.lua", "function judge_runs() error('private words') end");
    let server = Server::start(sums.folder(), &[]);
    let form = Form::with_file("a.cpp", sums::correct());
    let answer = server.post(CHECK, &[JSON], &form);
    answer.assert_refused(500, "not a grade");
    assert!(!answer.text.contains("private words"));
    // The work comes back, however late the check fails.
    let work = "#include &lt;stdio.h&gt;";
    server.post(CHECK, &[], &form).assert_refused(500, work);
    let mut page = server.visit(CHECK, &form);
    page.wait_for(work);
    page.wait_for("not a grade");
}

#[test]
fn a_server_that_cannot_start_says_why() {
    let sums = Sums::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    for (args, cause) in [
        (&["sums"][..], "--listen"),
        (&["sums", "./sums"], "the id `sums`"),
        (&["sums", "--code", " "], "blank code"),
    ] {
        let mut serve = sums.labcheck(&["serve", "--listen", &address]);
        serve.args(args).assert().code(2).stderr(contains(cause));
    }
    without_landlock(|| {
        let mut serve = sums.labcheck(&["serve", "sums", "--listen", &address]);
        serve.assert().code(2).stderr(contains("no Landlock"));
    });
    sums.write("sums/solution.cpp", sums::wrong());
    let mut stale = sums.labcheck(&["serve", "sums", "--listen", &address]);
    stale.assert().code(2).stderr(contains("--accept"));
}
