//! Files in memory, and builders of small documents.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};
use std::rc::Rc;

use rootbound_kit::{Attachment, Code, Error, FETCH, Output, Result, Settings, decode_token};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use crate::files::{Chunk, Files, Location, Metadata, NewFile, Old, Root};
use crate::read::Image;
use crate::{Env, TOOLBOX};

#[derive(Clone)]
pub struct Memory {
    /// The name of each root, and whether it is writable.
    roots: &'static [(&'static str, bool)],
    files: Rc<RefCell<BTreeMap<String, Vec<u8>>>>,
    bytes_read: Rc<Cell<usize>>,
    pub settings: Settings,
}

impl Memory {
    pub fn new() -> Self {
        Self::with_roots(&[(".", true)])
    }

    pub fn with_roots(roots: &'static [(&'static str, bool)]) -> Self {
        Self { roots, files: Rc::default(), bytes_read: Rc::default(), settings: Settings::default() }
    }

    pub fn put(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.files.borrow_mut().insert(path.into(), bytes.into());
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Result<Output> {
        TOOLBOX.call(&Env::new(self.clone(), render), &self.settings, tool, &arguments.to_string())
    }

    /// One part of the archive at `path`.
    pub fn part(&self, path: &str, name: &str) -> String {
        let mut archive = zip::ZipArchive::new(Cursor::new(self.get(path).unwrap())).unwrap();
        let mut bytes = Vec::new();
        archive.by_name(name).unwrap().read_to_end(&mut bytes).unwrap();
        String::from_utf8_lossy(&bytes).into()
    }

    pub fn get(&self, path: &str) -> Result<Vec<u8>> {
        self.files.borrow().get(path).cloned().ok_or_else(|| Error::new(Code::NOT_FOUND, path))
    }
}

impl Files for Memory {
    fn roots(&self) -> Vec<Root> {
        self.roots.iter().map(|&(name, writable)| Root { name: name.into(), writable }).collect()
    }

    fn locate(&self, path: &str) -> Result<Location> {
        let starts_in = |root: &Root| root.name == "." || path.split('/').next() == Some(&root.name);
        let root =
            self.roots().into_iter().rfind(starts_in).ok_or_else(|| Error::new(Code::OUTSIDE_ROOT, path))?;
        Ok(Location { root, path: path.into() })
    }

    fn stat(&self, path: &str) -> Result<Metadata> {
        Ok(Metadata { size: self.get(path)?.len() as u64, modified: None })
    }

    fn read_bytes(&self, path: &str, offset: u64, length: u64) -> Result<Chunk> {
        let file = self.get(path)?;
        let end = file.len().min((offset + length) as usize);
        self.bytes_read.set(self.bytes_read.get() + end - offset as usize);
        Ok(Chunk { bytes: file[offset as usize..end].into(), end: end == file.len() })
    }

    fn hash(&self, path: &str) -> Result<String> {
        Ok(crc32fast::hash(&self.get(path)?).to_string())
    }

    fn write(&self, files: Vec<NewFile>, dry_run: bool) -> Result<Option<String>> {
        for NewFile { path, old, .. } in &files {
            match old {
                Old::Nothing if self.get(path).is_ok() => return Err(Error::new(Code::ALREADY_EXISTS, path)),
                Old::Hash(hash) if self.hash(path)? != *hash => return Err(Error::new(Code::CHANGED, path)),
                _ => {}
            }
        }
        for NewFile { path, content, .. } in files.into_iter().filter(|_| !dry_run) {
            content.into_iter().for_each(|content| self.put(&path, content));
        }
        Ok(None)
    }
}

/// Stands in for the renderer, with each page's number as its image.
fn render(_: &[u8], numbers: &[u32], _: u32) -> Vec<Option<Image>> {
    let image =
        |number: &u32| Attachment { media_type: "image/png".into(), bytes: number.to_string().into() };
    numbers.iter().map(|number| Some(Image { file: image(number), is_whole: true })).collect()
}

/// What `read_document` makes of `file`.
pub fn read(file: Vec<u8>) -> Result<String> {
    read_part(file, json!({}))
}

/// The same with further `arguments`, such as `pages`.
pub fn read_part(file: Vec<u8>, mut arguments: Value) -> Result<String> {
    let memory = Memory::new();
    memory.put("file", file);
    arguments["path"] = "file".into();
    Ok(memory.call("read_document", arguments)?.text)
}

/// Every page of the result at `size` bytes a page, each with its `content`, `note` and `cursor`.
pub fn pages(file: &[u8], size: usize) -> Result<Vec<Value>> {
    let mut memory = Memory::new();
    memory.settings.max_bytes = size;
    memory.settings.json = true;
    memory.put("file", file);
    let mut page = memory.call("read_document", json!({"path": "file"}))?;
    let mut pages = vec![serde_json::from_str(&page.text).unwrap()];
    while let Some(cursor) = page.cursor {
        page = memory.call(FETCH, json!({"cursor": cursor}))?;
        pages.push(serde_json::from_str(&page.text).unwrap());
    }
    Ok(pages)
}

/// Small pages of a long `file` join to its text, and the later ones start from a bookmark near them.
#[track_caller]
pub fn assert_pages_resume(file: &[u8]) {
    let joined =
        |pages: &[Value]| pages.iter().map(|page| page["content"].as_str().unwrap()).collect::<String>();
    let whole = joined(&pages(file, 1 << 20).unwrap());
    assert!(whole.len() > 10_000, "the text has only {} bytes", whole.len());
    for size in [333, 1500] {
        let pages = pages(file, size).unwrap();
        assert_eq!(joined(&pages), whole);
        for cursor in pages[pages.len() / 2..].iter().filter_map(|page| page["cursor"].as_str()) {
            let (_, _, position): (Value, Value, Value) = decode_token(cursor).unwrap();
            let distance = position[3][0].as_u64();
            assert!(cursor.len() < 400 && distance.is_some_and(|bytes| bytes < 5000), "{position}");
        }
    }
}

/// The second page of a large `file` reads less than half of it.
#[track_caller]
pub fn assert_page_reads_little(file: &[u8]) {
    let mut memory = Memory::new();
    memory.settings.max_bytes = 2000;
    memory.put("file", file);
    let cursor = memory.call("read_document", json!({"path": "file"})).unwrap().cursor.unwrap();
    memory.bytes_read.set(0);
    assert!(memory.call(FETCH, json!({"cursor": cursor})).unwrap().text.len() > 1000);
    let read = memory.bytes_read.get();
    assert!(read < file.len() / 2, "{read} of {} bytes", file.len());
}

#[track_caller]
pub fn assert_refused(file: Vec<u8>, code: Code, cause: &str) {
    let error = read(file).unwrap_err();
    assert!(error.code == code && error.message.contains(cause), "{error}");
}

pub fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, content) in parts {
        archive.start_file(*name, stored).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// An old Office file with one stream.
pub fn compound(name: &str, content: &[u8]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    let mut stream = file.create_stream(name).unwrap();
    stream.write_all(content).unwrap();
    drop(stream);
    file.into_inner().into_inner()
}

/// An Office file. The name of each other part is also its kind and its id.
pub fn office(main: &str, others: &[(&str, &str)]) -> Vec<u8> {
    let related =
        |(name, _): &(&str, &str)| format!(r#"<Relationship Id="{name}" Type="x/{name}" Target="{name}"/>"#);
    let relationships =
        format!("<Relationships>{}</Relationships>", others.iter().map(related).collect::<String>());
    let root =
        r#"<Relationships><Relationship Id="1" Type="x/officeDocument" Target="/main"/></Relationships>"#;
    archive(&[&[("_rels/.rels", root), ("main", main), ("_rels/main.rels", &relationships)], others].concat())
}

pub fn docx(body: &str, others: &[(&str, &str)]) -> Vec<u8> {
    office(&format!("<document><body>{body}</body></document>"), others)
}

/// Only the header, which is all that a report looks at.
pub fn png(width: u32, height: u32) -> Vec<u8> {
    [b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR", &width.to_be_bytes()[..], &height.to_be_bytes(), b"\x08\x02\0\0\0"]
        .concat()
}
