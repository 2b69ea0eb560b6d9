//! The files that every server works on.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::sources;

const TREE_FILES: usize = 4500;
const TREE_BYTES: u64 = 111_000_000;

pub struct Corpus {
    folder: tempfile::TempDir,
    pub root: PathBuf,
    /// The files in `tree/`, relative to it.
    pub tree: Vec<PathBuf>,
    pub tree_bytes: u64,
    /// Real source text, from which the single files are cut.
    text: String,
}

impl Corpus {
    /// On the disk that holds the build, because a temporary folder may be in memory.
    pub fn new() -> Result<Self> {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        let root = folder.path().canonicalize()?.join("root");
        sources::copy_dependencies(&root.join("tree"), TREE_FILES);
        let mut corpus = Self { folder, root, tree: Vec::new(), tree_bytes: 0, text: String::new() };
        corpus.survey(Path::new(""))?;
        // Crates are smaller than the usual repository, so the rest is their text again, in 1 MB files.
        std::fs::create_dir(corpus.root.join("tree/joined"))?;
        let joined = corpus.text.clone().into_bytes();
        for (number, text) in joined.chunks(1_000_000).cycle().enumerate() {
            if corpus.tree_bytes >= TREE_BYTES {
                break;
            }
            let path = PathBuf::from(format!("joined/{number}.txt"));
            std::fs::write(corpus.root.join("tree").join(&path), text)?;
            corpus.tree.push(path);
            corpus.tree_bytes += text.len() as u64;
        }
        // So that writing all this back does not disturb the measurements.
        Command::new("sync").status()?;
        Ok(corpus)
    }

    /// Hidden files go, because the peers disagree on them and on what they say to ignore.
    fn survey(&mut self, relative: &Path) -> Result<()> {
        let mut entries = self.root.join("tree").join(relative).read_dir()?.collect::<Result<Vec<_>, _>>()?;
        entries.sort_by_key(std::fs::DirEntry::file_name);
        for entry in entries {
            let (name, metadata) = (entry.file_name(), entry.metadata()?);
            match (name.as_encoded_bytes().starts_with(b"."), metadata.is_dir()) {
                (true, true) => std::fs::remove_dir_all(entry.path())?,
                (true, false) => std::fs::remove_file(entry.path())?,
                (false, true) => self.survey(&relative.join(name))?,
                (false, false) => {
                    let is_source = entry.path().extension().is_some_and(|extension| extension == "rs");
                    self.text.extend(
                        is_source
                            .then(|| std::fs::read_to_string(entry.path()).ok())
                            .flatten()
                            .filter(|text| text.is_ascii()),
                    );
                    self.tree.push(relative.join(name));
                    self.tree_bytes += metadata.len();
                }
            }
        }
        Ok(())
    }

    /// A folder beside the root.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn text(&self, size: usize) -> String {
        self.text.chars().cycle().take(size).collect()
    }

    /// Makes a file of source text, and returns its path and its text.
    pub fn file(&self, size: usize) -> Result<(PathBuf, String)> {
        let (path, text) = (self.root.join(format!("text-{size}")), self.text(size));
        std::fs::write(&path, &text)?;
        Ok((path, text))
    }

    pub fn flat_folder(&self, files: usize) -> Result<PathBuf> {
        let folder = self.root.join(format!("flat-{files}"));
        std::fs::create_dir_all(&folder)?;
        (0..files).try_for_each(|number| {
            std::fs::write(folder.join(format!("entry-{number}.txt")), &self.text[..number % 2000])
        })?;
        Ok(folder)
    }

    /// The tree so many times over, as hard links.
    pub fn trees(&self, copies: usize) -> Result<PathBuf> {
        let folder = self.root.join(format!("trees-{copies}"));
        for copy in (0..copies).map(|copy| folder.join(copy.to_string())).filter(|copy| !copy.exists()) {
            for file in &self.tree {
                std::fs::create_dir_all(copy.join(file).parent().context("a file has a folder")?)?;
                std::fs::hard_link(self.root.join("tree").join(file), copy.join(file))?;
            }
        }
        Ok(folder)
    }

    pub fn files_ending(&self, ending: &str) -> usize {
        self.tree.iter().filter(|path| path.to_string_lossy().ends_with(ending)).count()
    }

    /// The matching lines in `tree/`, as ripgrep prints them.
    pub fn ripgrep(&self, pattern: &str, ignore_case: bool) -> Result<String> {
        self.ripgrep_on(1, pattern, ignore_case)
    }

    pub fn ripgrep_on(&self, cores: usize, pattern: &str, ignore_case: bool) -> Result<String> {
        let mut command = Command::new("rg");
        command.arg(format!("-j{cores}")).args([
            "--no-config",
            "--no-ignore",
            "--line-number",
            if ignore_case { "-i" } else { "-s" },
            "-e",
            pattern,
        ]);
        let output =
            command.arg("tree").current_dir(&self.root).output().context("ripgrep is needed on the PATH")?;
        Ok(String::from_utf8_lossy(&output.stdout).into())
    }
}
