//! A real Chromium, driven through chromedriver on loopback.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};
use tempfile::TempDir;

/// How long `find` waits for an element, through any page loads.
const PATIENCE_MS: u64 = 180_000;

/// An HTTP client that uses no proxy and takes every status as an answer.
pub fn http() -> ureq::Agent {
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
    config.max_redirects(0).build().into()
}

pub struct Browser {
    driver: Child,
    session: String,
    _home: TempDir,
}

impl Browser {
    /// `None`, after saying so, where Chromium is missing. In CI that is a failure.
    pub fn start() -> Option<Self> {
        Self::launch(true, "normal")
    }

    pub fn start_without_javascript() -> Option<Self> {
        Self::launch(false, "normal")
    }

    /// One that does not wait for a page to finish loading.
    pub fn start_impatient() -> Option<Self> {
        Self::launch(true, "none")
    }

    fn launch(javascript: bool, page_load: &str) -> Option<Self> {
        let names = ["chromium", "chromium-browser", "google-chrome"];
        let chromium = names.iter().find_map(|name| which::which(name).ok());
        let (Some(chromium), Ok(driver)) = (chromium, which::which("chromedriver")) else {
            crate::support::skip("chromium and chromedriver on PATH");
            return None;
        };
        let home = tempfile::tempdir().unwrap();
        let mut driver = Command::new(driver)
            .arg("--port=0")
            .env("TMPDIR", home.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = lines.find_map(|line| {
            line.split_once("successfully on port ")?.1.trim_end_matches('.').parse::<u16>().ok()
        });
        std::thread::spawn(move || lines.count());
        let session = format!("http://127.0.0.1:{}/session", port.expect("chromedriver starts"));
        let profile = format!("--user-data-dir={}", home.path().join("profile").display());
        let mut browser = Self { driver, session, _home: home };

        let mut args = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--no-proxy-server",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-dev-shm-usage",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--window-size=1200,900",
            &profile,
        ];
        args.extend(geteuid().is_root().then_some("--no-sandbox"));
        let scripts = if javascript { 1 } else { 2 };
        let capabilities = json!({"capabilities": {"alwaysMatch": {
            "pageLoadStrategy": page_load,
            "timeouts": {"implicit": PATIENCE_MS},
            "goog:chromeOptions": {
                "binary": chromium,
                "args": args,
                "prefs": {"profile.managed_default_content_settings.javascript": scripts},
            },
        }}});
        let started = browser.call("", Some(capabilities));
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        Some(browser)
    }

    fn try_call(&self, path: &str, body: Option<Value>) -> Result<Value, Value> {
        let url = format!("{}{path}", self.session);
        let mut response = match body {
            Some(body) => http().post(&url).content_type("application/json").send(body.to_string()),
            None => http().get(&url).call(),
        }
        .unwrap();
        let mut answer: Value = serde_json::from_reader(response.body_mut().as_reader()).unwrap();
        let value = answer["value"].take();
        if response.status().is_success() { Ok(value) } else { Err(value) }
    }

    fn call(&self, path: &str, body: Option<Value>) -> Value {
        self.try_call(path, body).unwrap_or_else(|error| panic!("{path}: {}", error["message"]))
    }

    pub fn open(&self, url: &str) {
        self.call("/url", Some(json!({"url": url})));
    }

    pub fn open_file(&self, path: &Path) {
        self.open(&format!("file://{}", path.display()));
    }

    /// Waits for the first match of a CSS selector, and gives its address in the driver.
    pub fn find(&self, selector: &str) -> String {
        let query = json!({"using": "css selector", "value": selector});
        loop {
            match self.try_call("/element", Some(query.clone())) {
                Ok(element) => {
                    let id = element["element-6066-11e4-a52e-4f735466cecf"].as_str().unwrap();
                    return format!("/element/{id}");
                }
                // A page that refreshes itself cuts a search short.
                Err(error) if error["message"].to_string().contains("aborted by navigation") => {}
                Err(error) => panic!("no `{selector}`: {}", error["message"]),
            }
        }
    }

    pub fn text(&self, selector: &str) -> String {
        self.call(&format!("{}/text", self.find(selector)), None).as_str().unwrap().to_owned()
    }

    pub fn click(&self, selector: &str) {
        self.call(&format!("{}/click", self.find(selector)), Some(json!({})));
    }

    /// Types into an element. A file input takes a path.
    pub fn send_keys(&self, selector: &str, keys: &str) {
        self.call(&format!("{}/value", self.find(selector)), Some(json!({"text": keys})));
    }

    /// Presses each key in turn, wherever the focus is.
    pub fn press(&self, keys: &str) {
        let strokes = keys
            .chars()
            .flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        let keyboard =
            json!({"type": "key", "id": "keyboard", "actions": strokes.collect::<Vec<_>>()});
        self.call("/actions", Some(json!({"actions": [keyboard]})));
    }

    /// The value that a function body returns in the page.
    pub fn evaluate(&self, script: &str) -> Value {
        self.call("/execute/sync", Some(json!({"script": script, "args": []})))
    }

    pub fn resize(&self, width: u32, height: u32) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", size);
    }

    /// A touch screen, 390 pixels wide.
    pub fn become_a_phone(&self) {
        self.resize(390, 800);
        self.devtools("Emulation.setTouchEmulationEnabled", json!({"enabled": true}));
    }

    /// Puts text in at the caret, all at once.
    pub fn paste(&self, text: &str) {
        self.devtools("Input.insertText", json!({"text": text}));
    }

    /// Drags a file or a folder onto the page.
    pub fn drop_on_page(&self, path: &Path) {
        let data = json!({"items": [], "files": [path], "dragOperationsMask": 1});
        for kind in ["dragEnter", "dragOver", "drop"] {
            let event = json!({"type": kind, "x": 100, "y": 100, "data": data});
            self.devtools("Input.dispatchDragEvent", event);
        }
    }

    /// What a field holds now.
    pub fn value(&self, selector: &str) -> String {
        let value = self.call(&format!("{}/property/value", self.find(selector)), None);
        value.as_str().unwrap().to_owned()
    }

    /// Whether the middle of an element is on the screen, with nothing cutting it off or covering it.
    pub fn shows(&self, selector: &str) -> bool {
        self.find(selector);
        let script = format!(
            "const it = document.querySelector({selector:?}), box = it.getBoundingClientRect();\
             return it.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))"
        );
        self.evaluate(&script) == true
    }

    /// Whether the page needs no scrolling sideways.
    pub fn fits(&self) -> bool {
        self.evaluate("return document.documentElement.scrollWidth <= innerWidth") == true
    }

    fn devtools(&self, command: &str, params: Value) {
        self.call("/goog/cdp/execute", Some(json!({"cmd": command, "params": params})));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = http().delete(&self.session).call();
        let _ = kill_process_group(Pid::from_child(&self.driver), Signal::KILL);
        let _ = self.driver.wait();
    }
}
