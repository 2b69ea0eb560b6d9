//! The parts of a document that is a ZIP archive, as names and contents with a NUL after each. A mutated archive
//! would seldom get past its checksums.

#![no_main]

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let pieces: Vec<_> = bytes.split(|byte| *byte == 0).collect();
    for [name, content] in pieces.as_chunks().0 {
        if name.len() < 1000 && archive.start_file(String::from_utf8_lossy(name), options).is_ok() {
            archive.write_all(content).unwrap();
        }
    }
    if let Ok(file) = archive.finish() {
        rootbound_documents::is_readable(file.get_ref());
    }
});
