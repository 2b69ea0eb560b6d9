//! Copies the precompiled code that `host/packages/binary` has made to where the library embeds it from.
//! Any other build embeds none.

use std::io;
use std::path::PathBuf;
use std::{env, fs};

const VARIABLE: &str = "ROOTBOUND_PRECOMPILED";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed={VARIABLE}");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    let source = env::var_os(VARIABLE).map(PathBuf::from);
    if let Some(source) = &source {
        println!("cargo::rerun-if-changed={}", source.display());
    }
    fs::write(out.join("precompiled"), source.map(fs::read).transpose()?.unwrap_or_default())
}
