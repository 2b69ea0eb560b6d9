//! Turns the comments in `flat.wit` into the content of a `package-docs` section.
//!
//! cargo-component leaves comments out of a component. `wit-parser`'s own encoder is no help: it
//! files exports under `funcs`, and Wassette looks only under `func_exports`.

use std::error::Error;
use std::path::Path;

use serde_json::{Map, json};
use wit_parser::{Resolve, WorldItem};

const SECTION_VERSION: u8 = 1;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=flat.wit");
    let mut resolve = Resolve::new();
    resolve.push_dir("../../wit")?;
    let package = resolve.push_file("flat.wit")?;
    let world = &resolve.worlds[resolve.packages[package].worlds["flat"]];

    let mut functions = Map::new();
    for export in world.exports.values() {
        let WorldItem::Function(function) = export else { continue };
        let docs = function.docs.contents.as_ref().ok_or(format!("{} has no comment", function.name))?;
        let one_line = docs.split_whitespace().collect::<Vec<_>>().join(" ");
        functions.insert(function.name.clone(), json!({ "docs": one_line }));
    }

    let mut section = vec![SECTION_VERSION];
    serde_json::to_writer(&mut section, &json!({ "worlds": { "flat": { "func_exports": functions } } }))?;
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("package-docs"), section)?)
}
