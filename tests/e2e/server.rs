//! A `labcheck serve` of the test's own, on loopback.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::browser::http;
use crate::support::{LABCHECK, Running};

const CONTENT_TYPE: &str = "multipart/form-data; boundary=labcheck-test";
pub const JSON: (&str, &str) = ("accept", "application/json");

pub struct Server {
    _process: Running,
    pub address: String,
    /// Its cache and its scratch folders.
    pub home: TempDir,
}

impl Server {
    pub fn start(assignment: impl AsRef<OsStr>, more: &[&str]) -> Self {
        Self::start_at("127.0.0.1:0", assignment, more)
    }

    pub fn start_at(address: &str, assignment: impl AsRef<OsStr>, more: &[&str]) -> Self {
        let home = tempfile::tempdir().unwrap();
        let mut command = Command::new(LABCHECK);
        command.args(["serve", "--listen", address]).arg(assignment).args(more);
        command.env("LABCHECK_CACHE", home.path().join("cache")).env("TMPDIR", home.path());
        command.env_remove("LABCHECK_CODE").stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = Running(command.spawn().unwrap());
        let mut line = String::new();
        BufReader::new(process.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let address = line.split('/').nth(2).expect("serve starts").to_owned();
        Self { _process: process, address, home }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub fn get(&self, path: &str) -> Answer {
        self.get_with_cookies(path, "")
    }

    pub fn get_with_cookies(&self, path: &str, cookies: &str) -> Answer {
        Answer::read(http().get(self.url(path)).header("cookie", cookies).call().unwrap())
    }

    pub fn post(&self, path: &str, headers: &[(&str, &str)], form: &Form) -> Answer {
        let request = http().post(self.url(path)).content_type(CONTENT_TYPE);
        let request = headers.iter().fold(request, |request, (k, v)| request.header(*k, *v));
        Answer::read(request.send(form.body()).unwrap())
    }

    /// Uploads as a browser does, and leaves the page to be read as it comes.
    pub fn visit(&self, path: &str, form: &Form) -> Visit {
        let (mut stream, body) = (TcpStream::connect(&self.address).unwrap(), form.body());
        let head = format!(
            "POST {path} HTTP/1.1\r\nHost: test\r\nAccept: text/html\r\n\
             Content-Type: {CONTENT_TYPE}\r\nContent-Length: {}\r\n\r\n",
            body.len()
        );
        stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
        Visit(BufReader::new(stream))
    }
}

pub struct Visit(BufReader<TcpStream>);

impl Visit {
    pub fn wait_for(&mut self, words: &str) {
        let mut lines = self.0.by_ref().lines();
        assert!(lines.any(|line| line.unwrap().contains(words)), "the page never said `{words}`");
    }
}

#[derive(Clone, Default)]
pub struct Form(Vec<u8>);

impl Form {
    pub fn with_file(name: &str, content: impl AsRef<[u8]>) -> Self {
        Self::default().file(name, content)
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.part(&format!("name=\"file\"; filename=\"{name}\""), content.as_ref())
    }

    pub fn field(self, name: &str, value: &str) -> Self {
        self.part(&format!("name=\"{name}\""), value.as_bytes())
    }

    fn part(mut self, names: &str, content: &[u8]) -> Self {
        let head = format!("--labcheck-test\r\nContent-Disposition: form-data; {names}\r\n\r\n");
        self.0.extend([head.as_bytes(), content, b"\r\n"].concat());
        self
    }

    fn body(&self) -> Vec<u8> {
        [&self.0[..], b"--labcheck-test--\r\n"].concat()
    }
}

pub struct Answer {
    pub status: u16,
    pub headers: ureq::http::HeaderMap,
    pub text: String,
}

impl Answer {
    fn read(response: ureq::http::Response<ureq::Body>) -> Self {
        let (head, mut body) = response.into_parts();
        let text = body.read_to_string().unwrap();
        Self { status: head.status.as_u16(), headers: head.headers, text }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("no JSON: {}", self.text))
    }

    /// As a browser would send them back.
    pub fn cookies(&self) -> String {
        let set = self.headers.get_all("set-cookie").iter();
        let pairs = set.filter_map(|cookie| cookie.to_str().unwrap().split(';').next());
        pairs.collect::<Vec<_>>().join("; ")
    }

    #[track_caller]
    pub fn assert_refused(&self, status: u16, words: &str) {
        assert!(
            self.status == status && self.text.contains(words),
            "{}: {}",
            self.status,
            self.text
        );
    }
}
