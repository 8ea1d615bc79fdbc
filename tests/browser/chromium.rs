//! Headless Chromium, driven through the DevTools protocol on a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

const FLAGS: [&str; 9] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1280,900",
    "--remote-debugging-pipe",
];
const PATIENCE: Duration = Duration::from_secs(30);

/// `all(selector, text)` lists the visible elements that match and hold the text.
const HELPERS: &str = "const all = (selector, text = '') => [...document.querySelectorAll(selector)]
    .filter((it) => it.getClientRects().length && it.checkVisibility({ visibilityProperty: true }) && it.textContent.includes(text));";

pub struct Browser {
    child: Child,
    commands: ChildStdin,
    replies: BufReader<ChildStdout>,
    last_id: u64,
    session: Option<String>,
    /// Console messages, exceptions and dialogs.
    pub complaints: Vec<String>,
    /// Every address that a page asked for, its own included.
    pub requests: Vec<String>,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        // SAFETY: the call has no arguments and cannot fail.
        let is_root = unsafe { libc::geteuid() } == 0;
        // Chromium reads commands from descriptor 3 and answers on 4.
        let script = r#"exec "$(command -v chromium || command -v chromium-browser)" "$@" 3<&0 4>&1 >"$HOME/log" 2>&1 </dev/null"#;
        let mut child = Command::new("sh")
            .args(["-c", script, "sh"])
            .args(FLAGS)
            .arg(format!("--user-data-dir={}", profile.path().display()))
            // It refuses to start as root with its sandbox.
            .args(is_root.then_some("--no-sandbox"))
            .env("HOME", profile.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut browser = Browser {
            commands: child.stdin.take().unwrap(),
            replies: BufReader::new(child.stdout.take().unwrap()),
            child,
            last_id: 0,
            session: None,
            complaints: Vec::new(),
            requests: Vec::new(),
            _profile: profile,
        };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attach = json!({ "targetId": tab["targetId"], "flatten": true });
        browser.session =
            browser.call("Target.attachToTarget", attach)["sessionId"].as_str().map(str::to_owned);
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut command = json!({ "id": self.last_id, "method": method, "params": params });
        if let Some(session) = &self.session {
            command["sessionId"] = session.as_str().into();
        }
        self.commands.write_all(format!("{command}\0").as_bytes()).expect("chromium is installed");
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "chromium is not installed, or it died");
            let mut message: Value = serde_json::from_slice(&bytes).unwrap();
            let params = &message["params"];
            match message["method"].as_str() {
                Some("Runtime.consoleAPICalled" | "Runtime.exceptionThrown" | "Log.entryAdded") => {
                    self.complaints.push(params.to_string());
                }
                Some("Page.javascriptDialogOpening") => {
                    panic!("the page opened a dialog: {params}")
                }
                Some("Network.requestWillBeSent") => {
                    self.requests.push(params["request"]["url"].as_str().unwrap().to_owned());
                }
                None if message["id"] == self.last_id => {
                    assert!(message["error"].is_null(), "{method}: {message}");
                    return message["result"].take();
                }
                _ => {}
            }
        }
    }

    /// Loads the file afresh. `address` is empty, or starts with `#`.
    pub fn open(&mut self, file: &Path, address: &str) {
        self.call("Page.navigate", json!({ "url": "about:blank" }));
        self.call("Page.navigate", json!({ "url": format!("file://{}{address}", file.display()) }));
        self.until("location.protocol === 'file:' && document.readyState === 'complete'");
    }

    #[track_caller]
    pub fn eval(&mut self, expression: &str) -> Value {
        let expression = format!("{{ {HELPERS} {expression} }}");
        let params =
            json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        let mut reply = self.call("Runtime.evaluate", params);
        assert!(reply["exceptionDetails"].is_null(), "{expression}\n{reply}");
        reply["result"]["value"].take()
    }

    /// Waits for the expression to be true.
    #[track_caller]
    pub fn until(&mut self, expression: &str) {
        let start = Instant::now();
        while self.eval(&format!("Boolean({expression})")) != true {
            if start.elapsed() > PATIENCE {
                let shown = self.eval("document.body.innerText");
                panic!(
                    "never true: {expression}\n{}\n{:#?}",
                    shown.as_str().unwrap(),
                    self.complaints
                );
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Waits for a visible element that holds the text.
    #[track_caller]
    pub fn sees(&mut self, selector: &str, text: &str) {
        self.until(&format!("all({}, {}).length", json!(selector), json!(text)));
    }

    /// The text of each visible element that matches.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let texts = self.eval(&format!("all({}).map((it) => it.textContent)", json!(selector)));
        serde_json::from_value(texts).unwrap()
    }

    #[track_caller]
    pub fn click(&mut self, selector: &str, text: &str) {
        self.press_mouse(selector, text, 1);
    }

    #[track_caller]
    pub fn double_click(&mut self, selector: &str, text: &str) {
        self.press_mouse(selector, text, 2);
    }

    /// With the mouse, so an element that something else covers is not clicked.
    #[track_caller]
    fn press_mouse(&mut self, selector: &str, text: &str, times: u32) {
        self.sees(selector, text);
        let point = self.eval(&format!(
            "const [it] = all({}, {}); it.scrollIntoView({{ block: 'nearest' }});
             const box = it.getClientRects()[0]; [box.x + Math.min(box.width / 2, 200), box.y + box.height / 2]",
            json!(selector),
            json!(text)
        ));
        for (count, kind) in (1..=times).flat_map(|n| [(n, "mousePressed"), (n, "mouseReleased")]) {
            let event = json!({ "type": kind, "x": point[0], "y": point[1], "button": "left", "clickCount": count });
            self.call("Input.dispatchMouseEvent", event);
        }
        self.settle();
    }

    pub fn type_keys(&mut self, keys: &str) {
        for key in keys.chars() {
            let event = match key {
                '\x1b' => {
                    json!({ "type": "keyDown", "key": "Escape", "windowsVirtualKeyCode": 27 })
                }
                _ => json!({ "type": "keyDown", "key": key, "text": key }),
            };
            self.call("Input.dispatchKeyEvent", event);
        }
        self.settle();
    }

    fn settle(&mut self) {
        self.eval(
            "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))",
        );
    }

    /// No page has written to the console, or asked for anything but itself.
    #[track_caller]
    pub fn assert_quiet(&mut self) {
        self.settle();
        assert_eq!(self.complaints, [""; 0]);
        let is_page = |url: &&String| url.starts_with("file://") && url.ends_with(".html");
        assert_eq!(self.requests.iter().find(|url| !is_page(url) && *url != "data:,"), None);
        assert!(!self.requests.is_empty());
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Killing it would leave its helpers writing to the profile.
        let _ = self.commands.write_all(b"{\"id\":0,\"method\":\"Browser.close\"}\0");
        let _ = std::io::copy(&mut self.replies, &mut std::io::sink());
        let _ = self.child.wait();
    }
}
