//! Rootbound beside its peers, over real MCP stdio: `cargo bench`, or `cargo bench -- SECTION...`.
//!
//! The sections are `peers`, `first-start`, `deny`, `scaling`, `quota`, `history`, `many`, `documents`,
//! `tables`, `tenants` and `memory`. Every answer is checked.

mod comparison;
mod corpus;
mod documents;
mod history;
mod http;
mod many;
mod measure;
mod memory;
mod quota;
mod scaling;
mod server;
#[path = "../../tests/support/sources.rs"]
mod sources;
mod tables;
mod tenants;

use anyhow::Result;

use crate::corpus::Corpus;

type Section = (&'static str, fn(&Corpus) -> Result<()>);

const SECTIONS: [Section; 11] = [
    ("peers", comparison::peers),
    ("first-start", comparison::first_start),
    ("deny", comparison::deny),
    ("scaling", scaling::run),
    ("quota", quota::run),
    ("history", history::run),
    ("many", many::run),
    ("documents", documents::run),
    ("tables", tables::run),
    ("tenants", tenants::run),
    ("memory", memory::run),
];

fn main() -> Result<()> {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if let Some(unknown) = wanted.iter().find(|name| SECTIONS.iter().all(|(known, _)| known != name)) {
        anyhow::bail!("there is no section {unknown:?}; there are {:?}", SECTIONS.map(|(name, _)| name));
    }
    let corpus = Corpus::new()?;
    for (name, run) in
        SECTIONS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name))
    {
        println!("\n## {name}\n");
        run(&corpus)?;
    }
    Ok(())
}
