//! One small harness: a scratch folder with a root and an outside, the real component, the real binary.

pub mod binary;
pub mod images;
pub mod intercept;
pub mod mounts;
pub mod probe;
pub mod sources;
pub mod world;

use std::collections::BTreeMap;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use rootbound::{Code, Error, Grant, Output, Runtime, Sandbox};
use serde_json::{Value, json};

/// What every file outside the root holds. It must never show in a result.
pub const CANARY: &str = "canary-7c1f";
pub const BINARY: &str = env!("CARGO_BIN_EXE_rootbound");
pub const PROBE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/components/probe.wasm");

/// Shared with the binary, so that a component is compiled once.
pub fn cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled")
}

pub fn runtime() -> &'static Runtime {
    static RUNTIME: LazyLock<Runtime> =
        LazyLock::new(|| Runtime::builder().cache(Some(cache())).build().unwrap());
    &RUNTIME
}

/// `root/`, and beside it `outside/secret.txt` and `root-sibling/secret.txt`.
pub struct Scratch {
    _folder: tempfile::TempDir,
    /// The binary's `$XDG_STATE_HOME`, which is not in the scratch folder.
    pub state_home: tempfile::TempDir,
    pub top: PathBuf,
    pub root: PathBuf,
    pub outside: PathBuf,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let state_home = tempfile::tempdir().unwrap();
        let scratch =
            Self { root: top.join("root"), outside: top.join("outside"), top, state_home, _folder: folder };
        std::fs::create_dir(&scratch.root).unwrap();
        scratch.put("../outside/secret.txt", CANARY).put("../root-sibling/secret.txt", CANARY);
        scratch
    }

    /// Paths are relative to the root.
    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("../").map_or_else(|| self.root.join(path), |path| self.top.join(path))
    }

    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), content).unwrap();
        self
    }

    pub fn folder(&self, path: &str) -> PathBuf {
        std::fs::create_dir_all(self.path(path)).unwrap();
        self.path(path)
    }

    pub fn link(&self, path: &str, target: impl AsRef<Path>) -> &Self {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
        self
    }

    pub fn pipe(&self, path: &str) -> &Self {
        assert!(Command::new("mkfifo").arg(self.path(path)).status().unwrap().success());
        self
    }

    pub fn chmod(&self, path: &str, mode: u32) -> &Self {
        std::fs::set_permissions(self.path(path), std::os::unix::fs::PermissionsExt::from_mode(mode))
            .unwrap();
        self
    }

    pub fn mode(&self, path: &str) -> u32 {
        self.path(path).metadata().unwrap().mode() & 0o7777
    }

    pub fn bytes(&self, path: &str) -> Vec<u8> {
        std::fs::read(self.path(path)).unwrap()
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8(self.bytes(path)).unwrap()
    }

    pub fn has(&self, path: &str) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    pub fn grant(&self) -> Grant {
        Grant::new().root(&self.root)
    }

    /// A test of `deny` or `denyWrite` must not pass because a guard covers the same name.
    pub fn unguarded(&self) -> Grant {
        self.grant().allow("*")
    }

    pub fn sandbox(&self) -> Sandbox {
        open(self.grant())
    }

    /// Everything in the scratch folder, inside the root and outside.
    pub fn state(&self) -> BTreeMap<String, String> {
        state(&self.top)
    }

    /// The binary, in the scratch folder.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments);
        command
    }

    /// A program that has the binary's folder and environment, so that it can start the binary.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        // Loading it here first keeps parallel tests from each compiling the component.
        runtime();
        let mut command = Command::new(program);
        command.current_dir(&self.top).env("ROOTBOUND_CACHE_DIR", cache());
        command.env("XDG_STATE_HOME", self.state_home.path());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Finished {
        finish(&mut self.command(arguments), "")
    }
}

pub fn open(grant: Grant) -> Sandbox {
    runtime().sandbox(grant).unwrap()
}

/// The tools as `rootbound component files` writes them out, which change files through plain WASI.
pub fn open_exported(grant: Grant) -> Sandbox {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
        let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("files.wasm");
        std::fs::write(&file, rootbound::Component::Files.bytes()).unwrap();
        Runtime::builder().component(file).cache(Some(cache())).build().unwrap()
    });
    RUNTIME.sandbox(grant).unwrap()
}

/// The [`contents`] of `folder`, each with its mode.
pub fn state(folder: &Path) -> BTreeMap<String, String> {
    let mut found = contents(folder);
    for (path, content) in &mut found {
        // A name that is not UTF-8 is not found under its lossy spelling.
        let mode = folder.join(path).symlink_metadata().map_or(0, |stat| stat.mode() & 0o7777);
        *content += &format!(" ({mode:o})");
    }
    found
}

/// Each path below `folder` with its content, `<dir>`, `<other>` or `-> target`.
pub fn contents(folder: &Path) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        let (name, kind) = (entry.file_name().to_string_lossy().into_owned(), entry.file_type().unwrap());
        let content = if kind.is_dir() {
            found.extend(
                contents(&entry.path())
                    .into_iter()
                    .map(|(path, content)| (format!("{name}/{path}"), content)),
            );
            "<dir>".into()
        } else if kind.is_symlink() {
            format!("-> {}", entry.path().read_link().unwrap().display())
        } else if kind.is_file() {
            std::fs::read(entry.path()).unwrap().escape_ascii().to_string()
        } else {
            "<other>".into()
        };
        found.insert(name, content);
    }
    found
}

#[derive(Debug)]
pub struct Finished {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn finish(command: &mut Command, stdin: &str) -> Finished {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that refuses to start does not read it.
    let _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Finished { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// Tool calls with `json!` arguments.
pub trait Agent {
    fn ask(&self, tool: &str, arguments: Value) -> Result<Output, Error>;

    #[track_caller]
    fn ok(&self, tool: &str, arguments: Value) -> String {
        match self.ask(tool, arguments.clone()) {
            Ok(output) => output.text,
            Err(error) => panic!("{tool} {arguments}: {error}"),
        }
    }

    /// Returns the message.
    #[track_caller]
    fn fails(&self, code: Code, tool: &str, arguments: Value) -> String {
        match self.ask(tool, arguments.clone()) {
            Err(error) if error.code() == code => error.message().into(),
            other => panic!("{tool} {arguments}: expected {code}, got {other:?}"),
        }
    }

    /// Every page's text, notices included.
    #[track_caller]
    fn pages(&self, tool: &str, arguments: Value) -> Vec<Output> {
        let mut pages =
            vec![self.ask(tool, arguments.clone()).unwrap_or_else(|error| panic!("{arguments}: {error}"))];
        while let Some(cursor) = pages.last().unwrap().cursor.clone() {
            pages.push(self.ask("fetch_full_result", json!({"cursor": cursor})).unwrap());
            assert!(pages.len() < 100_000, "{tool} {arguments} does not end");
        }
        pages
    }

    /// The pages' content, joined. The grant must have `json` set.
    #[track_caller]
    fn whole(&self, tool: &str, arguments: Value) -> String {
        self.pages(tool, arguments).iter().map(|page| content(&page.text)).collect()
    }
}

impl Agent for Sandbox {
    fn ask(&self, tool: &str, arguments: Value) -> Result<Output, Error> {
        self.call(tool, &arguments.to_string())
    }
}

pub fn content(json: &str) -> String {
    serde_json::from_str::<Value>(json).unwrap()["content"].as_str().unwrap().into()
}

/// Asserts that `text` holds `part`, and shows both if not.
#[track_caller]
pub fn holds(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

pub const PATIENCE: std::time::Duration = std::time::Duration::from_secs(120);

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = std::time::Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}
