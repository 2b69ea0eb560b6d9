//! Changes to many files in one call, beside what they spare, and at ten times the files.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::corpus::Corpus;
use crate::measure::{header, medians, row, show, timed};
use crate::server::Server;
use crate::sources;

const FILES_A_FOLDER: usize = 20;
const ROUNDS: usize = 5;

/// A server whose root has `files` files of 4 KiB in `src`. Each starts with the current version.
struct Project {
    root: PathBuf,
    server: RefCell<Server>,
    files: usize,
    text: String,
    version: Cell<usize>,
}

impl Project {
    fn new(corpus: &Corpus, files: usize, has_history: bool) -> Result<Self> {
        let root = corpus.beside(&format!("many-{files}-{has_history}"));
        let mut command = Command::new(env!("CARGO_BIN_EXE_rootbound"));
        // One of the copied sources has a `.vim` folder, which a guard protects.
        command.arg("serve").arg(&root).args(["--allow", ".vim"]);
        if has_history {
            command.arg("--history").arg(corpus.beside("histories"));
        } else {
            command.arg("--no-history");
        }
        let server = Server::start(&mut command)?.into();
        let project = Self { root, server, files, text: corpus.text(4096), version: Cell::new(0) };
        project.fill("src")?;
        Ok(project)
    }

    fn paths(&self, top: &str) -> impl Iterator<Item = String> {
        (0..self.files).map(move |number| format!("{top}/{}/{number}.rs", number / FILES_A_FOLDER))
    }

    /// No two files are the same, so that a history has to keep each.
    fn content(&self, path: &str) -> String {
        format!("version_{}\n// {path}\n{}", self.version.get(), self.text)
    }

    fn fill(&self, top: &str) -> Result<()> {
        for path in self.paths(top) {
            let full = self.root.join(&path);
            full.parent().map(std::fs::create_dir_all).transpose()?;
            std::fs::write(full, self.content(&path))?;
        }
        sync()
    }

    fn call(&self, tool: &str, arguments: Value) -> Result<Duration> {
        Ok(self.server.borrow_mut().call(tool, arguments)?.0)
    }

    /// `change` is given the old first line and the new.
    fn to_next_version(&self, change: impl FnOnce(&str, &str) -> Result<Duration>) -> Result<Duration> {
        let old = self.version.replace(self.version.get() + 1);
        sync()?;
        let time = change(&format!("version_{old}"), &format!("version_{}", old + 1))?;
        for path in self.paths("src") {
            ensure!(
                std::fs::read_to_string(self.root.join(&path))? == self.content(&path),
                "{path} is wrong"
            );
        }
        Ok(time)
    }

    fn edit_each(&self) -> Result<Duration> {
        self.to_next_version(|old, new| {
            let edit = |path| self.call("edit_file", json!({"path": path, "old_text": old, "new_text": new}));
            self.paths("src").map(edit).sum()
        })
    }

    fn replace(&self) -> Result<Duration> {
        self.to_next_version(|old, new| {
            self.call("replace_text", json!({"pattern": old, "replacement": new, "path": "src"}))
        })
    }

    fn patch(&self) -> Result<Duration> {
        self.to_next_version(|old, new| {
            let section =
                |path| format!("--- a/{path}\n+++ b/{path}\n@@ -1,2 +1,2 @@\n-{old}\n+{new}\n // {path}\n");
            self.call("apply_patch", json!({"patch": self.paths("src").map(section).collect::<String>()}))
        })
    }

    fn delete(&self) -> Result<Duration> {
        self.fill(&format!("gone/{}", fastrand::u64(..)))?;
        let time = self.call("delete_tree", json!({"path": "gone"}))?;
        ensure!(self.root.read_dir()?.count() == 1, "the tree is not gone");
        Ok(time)
    }

    fn copy(&self, source: &str) -> Result<Duration> {
        self.checking_copy(source, || {
            self.call("copy_file", json!({"source": source, "destination": "copy"}))
        })
    }

    fn copy_natively(&self, source: &str) -> Result<Duration> {
        let copy = || run_in(&self.root, "cp", &["-a", source, "copy"]).and_then(|()| sync());
        self.checking_copy(source, || Ok(timed(copy)?.0))
    }

    fn checking_copy(&self, source: &str, copy: impl FnOnce() -> Result<Duration>) -> Result<Duration> {
        sync()?;
        let time = copy()?;
        run_in(&self.root, "diff", &["-r", source, "copy"])?;
        // Moved and not deleted: ext4 is slow to make files just after it has deleted many.
        let spent = self.root.with_extension(format!("spent-{}", fastrand::u64(..)));
        std::fs::rename(self.root.join("copy"), spent)?;
        Ok(time)
    }
}

fn run_in(folder: &Path, program: &str, arguments: &[&str]) -> Result<()> {
    ensure!(
        Command::new(program).args(arguments).current_dir(folder).status()?.success(),
        "{program} failed"
    );
    Ok(())
}

fn sync() -> Result<()> {
    run_in(Path::new("/"), "sync", &[])
}

fn compare(
    work: &str,
    first: impl FnMut() -> Result<Duration>,
    second: impl FnMut() -> Result<Duration>,
) -> Result<()> {
    let [first, second] = medians(ROUNDS, [Box::new(first), Box::new(second)])?;
    row(&[work, &show(first), &show(second), &format!("{:.2}", second.div_duration_f64(first))]);
    Ok(())
}

pub fn run(corpus: &Corpus) -> Result<()> {
    for (has_history, title) in [(false, "No history"), (true, "With history")] {
        let small = Project::new(corpus, 1000, has_history)?;
        header(&[title, "The other way", "One call", "Ratio"]);
        compare(
            "Replace in 1,000 files, beside `edit_file` for each",
            || small.edit_each(),
            || small.replace(),
        )?;
        sources::copy_dependencies(&small.root.join("crates"), 2000);
        compare(
            "Copy a source folder, beside `cp -a` and `sync`",
            || small.copy_natively("crates"),
            || small.copy("crates"),
        )?;
        std::fs::rename(small.root.join("crates"), small.root.with_extension("crates"))?;

        println!();
        let large = Project::new(corpus, 10_000, has_history)?;
        header(&[title, "1,000 files", "10,000 files", "Ratio"]);
        compare("`replace_text`", || small.replace(), || large.replace())?;
        compare("`apply_patch`", || small.patch(), || large.patch())?;
        compare("`copy_file`", || small.copy("src"), || large.copy("src"))?;
        compare("`delete_tree`", || small.delete(), || large.delete())?;
        println!();
    }
    Ok(())
}
