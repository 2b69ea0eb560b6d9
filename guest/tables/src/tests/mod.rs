//! Whole calls, on files in memory.

mod doubts;
mod paging;
mod reading;
mod sql;
mod workbooks;
mod writing;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use rootbound_documents::files::{Chunk, Files, Location, Metadata, NewFile, Old, Root};
use rootbound_kit::{Code, Error, Result, Settings};
use serde_json::{Value, json};

use crate::tree::{Details, Entry, Found, Tree};

#[derive(Clone, Default)]
struct Folder {
    files: Arc<Mutex<BTreeMap<String, Vec<u8>>>>,
    /// The path of each read that starts at a file's top, and of each inspection.
    reads: Arc<Mutex<Vec<String>>>,
}

struct Answer {
    /// Rows end in `;`, and cells in `,`.
    rows: String,
    header: String,
    note: String,
}

/// A folder with the one file `t`.
fn file(content: impl AsRef<[u8]>) -> Folder {
    Folder::default().with("t", content)
}

impl Folder {
    fn with(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.files.lock().unwrap().insert(path.into(), content.as_ref().into());
        self
    }

    fn bytes(&self, path: &str) -> Result<Vec<u8>> {
        let bytes = self.files.lock().unwrap().get(path).cloned();
        bytes.ok_or_else(|| Error::new(Code::NOT_FOUND, path))
    }

    fn call(&self, tool: &str, arguments: &Value) -> Result<Value> {
        let settings = Settings { json: true, ..Settings::default() };
        let output = crate::call(self.clone(), &settings, tool, &arguments.to_string())?;
        Ok(serde_json::from_str(&output.text).unwrap())
    }

    #[track_caller]
    fn ask(&self, sql: &str) -> Answer {
        let result = self.call("query", &json!({"sql": sql})).unwrap();
        let cells = |line: &str| line[2..line.len() - 2].replace(" | ", ",");
        let lines: Vec<_> = result["content"].as_str().unwrap().lines().map(cells).collect();
        let note = result["note"].as_str().unwrap_or_default().into();
        Answer { header: lines[0].clone(), rows: lines[2..].join(";"), note }
    }

    #[track_caller]
    fn rows(&self, sql: &str) -> String {
        self.ask(sql).rows
    }

    #[track_caller]
    fn refuses(&self, sql: &str, words: &[&str]) {
        match self.call("query", &json!({"sql": sql})) {
            Ok(answer) => panic!("{sql}: {answer}"),
            Err(error) => {
                assert!(words.iter().all(|word| error.to_string().contains(word)), "{sql}: {error}")
            }
        }
    }

    #[track_caller]
    fn notes(&self, sql: &str, rows: &str, words: &[&str]) {
        let answer = self.ask(sql);
        assert_eq!(answer.rows, rows, "{sql}: {}", answer.note);
        assert!(words.iter().all(|word| answer.note.contains(word)), "{sql}: {}", answer.note);
    }

    fn reads_of(&self, path: &str) -> usize {
        self.reads.lock().unwrap().iter().filter(|read| *read == path).count()
    }
}

impl Files for Folder {
    fn roots(&self) -> Vec<Root> {
        vec![Root { name: ".".into(), writable: true }]
    }

    fn locate(&self, path: &str) -> Result<Location> {
        Ok(Location { root: self.roots().remove(0), path: path.into() })
    }

    fn stat(&self, path: &str) -> Result<Metadata> {
        Ok(Metadata { size: self.bytes(path)?.len() as u64, modified: Some(86_401_000_000_000) })
    }

    fn read_bytes(&self, path: &str, offset: u64, length: u64) -> Result<Chunk> {
        self.reads.lock().unwrap().extend((offset == 0).then(|| path.into()));
        let bytes = self.bytes(path)?;
        let [start, end] = [offset, offset + length].map(|at| bytes.len().min(at as usize));
        Ok(Chunk { bytes: bytes[start..end].into(), end: end == bytes.len() })
    }

    fn hash(&self, path: &str) -> Result<String> {
        Ok(crc32fast::hash(&self.bytes(path)?).to_string())
    }

    fn write(&self, files: Vec<NewFile>, dry_run: bool) -> Result<Option<String>> {
        assert!(!dry_run, "a dry run would end a call that needs approval");
        for NewFile { path, content, old } in files {
            if matches!(old, Old::Nothing) && self.bytes(&path).is_ok() {
                return Err(Error::new(Code::ALREADY_EXISTS, path));
            }
            self.files.lock().unwrap().extend(content.map(|content| (path, content)));
        }
        Ok(None)
    }
}

impl Tree for Folder {
    fn list(&self, _: &str, _: bool, _: Option<&str>) -> Result<Found<Entry>> {
        let files = self.files.lock().unwrap();
        let items = files.iter().map(|(name, bytes)| Entry {
            name: name.clone(),
            kind: "file",
            size: bytes.len() as u64,
        });
        Ok(Found { items: items.collect(), resume: None, note: None })
    }

    /// Only for patterns such as `*.csv`.
    fn glob(&self, _: &str, pattern: &str, _: Option<&str>) -> Result<Found<String>> {
        let files = self.files.lock().unwrap();
        let items = files.keys().filter(|name| name.ends_with(pattern.trim_start_matches("./*"))).cloned();
        Ok(Found { items: items.collect(), resume: None, note: None })
    }

    fn inspect(&self, path: &str) -> Result<Details> {
        self.reads.lock().unwrap().push(path.into());
        let lines = Some(self.bytes(path)?.split_inclusive(|byte| *byte == b'\n').count() as u64);
        Ok(Details { hash: self.hash(path)?, lines, encoding: Some("windows-1252".into()) })
    }
}

#[test]
fn the_definitions_cost_little_context() {
    for (tool, most) in crate::definitions(&Settings::default()).iter().zip([690, 330]) {
        let schema: Value = serde_json::from_str(&tool.input_schema).unwrap();
        let whole = json!({"name": tool.name, "description": tool.description, "inputSchema": schema});
        assert!(whole.to_string().len() <= most, "{}: {}", tool.name, whole.to_string().len());
    }
}
