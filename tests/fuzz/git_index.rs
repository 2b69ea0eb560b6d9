//! Git's index, which comes with a tree from anywhere.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let paths = rootbound_files::parsers::index::tracked_paths(bytes);
    assert!(paths.iter().all(|path| !path.contains(&0)));
});
