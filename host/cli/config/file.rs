//! A config file, bare or inside a Render harness file.

use std::path::Path;

use super::field::{self, Error, Field};
use super::keys::Keys;
use super::scalars::Text;
use super::syntax;

const PACK: &str = "@render-harness/cap-filesystem";
/// It takes the same config.
const OWN_PACK: &str = "@rootbound/cap-filesystem";
const PACK_TOOLS: [&str; 4] = ["read_file", "list_dir", "write_file", "delete_file"];
/// Any of these at the top marks a harness file.
const HARNESS_KEYS: [&str; 6] =
    ["capabilities", "schemaVersion", "agent", "agents", "runtimes", "mcpServers"];
/// Ignoring one of these at the top of a harness file would grant more than its writer meant.
const NARROWING_KEYS: [&str; 5] = ["readOnly", "deny", "denyWrite", "ask", "quota"];

#[derive(Default)]
pub struct File {
    pub keys: Keys,
    /// The harness makes a root's missing parents. Elsewhere they are taken for a typing mistake,
    /// unless a variable chose the path.
    pub makes_parents: bool,
    pub is_harness: bool,
}

pub fn load(path: &Path) -> anyhow::Result<File> {
    let tree = syntax::parse(path)?;
    let top = Field::top(path, &tree);
    if HARNESS_KEYS.iter().any(|key| top.get(key).is_some()) {
        return Ok(File { keys: read_harness(&top)?, makes_parents: true, is_harness: true });
    }
    Ok(File { keys: field::read(top.entries()?)?, makes_parents: tree.has_variables(), is_harness: false })
}

/// A program has worked out these values, and a `${NAME}` in one may be a stranger's text.
pub fn of_json(json: &str) -> anyhow::Result<File> {
    let name = Path::new("options");
    let mut tree = syntax::parse_text(name, json)?;
    tree.escape_variables();
    Ok(File { keys: field::read(Field::top(name, &tree).entries()?)?, ..File::default() })
}

fn read_harness(top: &Field<'_>) -> Result<Keys, Error> {
    if let Some(misplaced) = NARROWING_KEYS.iter().find_map(|key| top.get(key)) {
        return Err(misplaced.error(format_args!("belongs under the `config` of the pack {PACK}")));
    }
    let mut packs = top.get("capabilities").map(|list| list.items()).unwrap_or_default();
    packs.retain(|entry| entry.get("pack").is_some_and(|pack| pack.is(PACK) || pack.is(OWN_PACK)));
    let pack = match packs.as_slice() {
        [pack] => pack,
        [] => {
            return Err(
                top.error(format_args!("is a harness file without the pack {PACK}, so it grants nothing"))
            );
        }
        [_, second, ..] => return Err(second.error(format_args!("names the pack {PACK} twice"))),
    };
    let mut entries = Vec::new();
    for entry in pack.entries()? {
        match entry.key {
            "pack" | "version" => {}
            "config" => entries.extend(entry.entries()?),
            key if pack.get("config").is_some_and(|inner| inner.get(key).is_some()) => {
                return Err(entry.error("is also given under `config`. Keep one"));
            }
            _ => entries.push(entry),
        }
    }
    let mut keys: Keys = field::read(entries)?;
    keys.tools.get_or_insert_with(|| PACK_TOOLS.map(|tool| Text(tool.into())).into());
    Ok(keys)
}
