//! The token file: which tenant each bearer token proves.
//!
//! It holds hashes only. A token is 256 random bits, so a fast hash without salt is enough.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use rootbound::internal::{in_turn, open_afresh};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::sys;
use crate::terminal::printable;

const VERSION: u64 = 1;
/// Lets secret scanners know a token.
const PREFIX: &str = "rbt_";
const ID_LENGTH: usize = 12;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u64,
    tokens: Vec<Entry>,
}

/// An unknown key is an error, because ignoring one such as `expires` would grant more than was meant.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    tenant: String,
    sha256: String,
    created: String,
}

/// The file as a server sees it: read again whenever it has changed.
pub struct Tokens {
    path: PathBuf,
    known: Mutex<Option<Known>>,
}

struct Known {
    /// Inode, size, and time of last change.
    stamp: (u64, u64, i128),
    /// Held open, so that no later file gets its inode, and with a coarse clock its whole stamp.
    _file: File,
    /// By the hash of the token.
    tenants: HashMap<String, String>,
}

/// A tenant id names a folder. With one case and only ASCII, no filesystem takes two for the same.
pub fn check_tenant(id: &str) -> Result<()> {
    let is_plain = |character: char| character.is_ascii_lowercase() || character.is_ascii_digit();
    let is_valid = id.len() <= 64
        && id.starts_with(is_plain)
        && id.ends_with(is_plain)
        && id.chars().all(|character| is_plain(character) || "-_.".contains(character));
    ensure!(
        is_valid,
        "{id:?} is not a tenant id: use up to 64 lower-case letters and digits, with - _ . between them"
    );
    Ok(())
}

/// Returns the new token. A tenant can have several, so that one can be changed without a gap.
pub fn add(path: &Path, tenant: &str) -> Result<String> {
    check_tenant(tenant)?;
    let mut secret = [0; 32];
    getrandom::fill(&mut secret).map_err(|error| anyhow!("no random numbers: {error}"))?;
    let token = format!("{PREFIX}{}", URL_SAFE_NO_PAD.encode(secret));
    let created = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    update(path, |tokens| {
        tokens.push(Entry { tenant: tenant.into(), sha256: hash(&token), created });
        Ok(())
    })?;
    Ok(token)
}

/// Revokes the tenant's token with this `id`, or else all of them.
pub fn remove(path: &Path, tenant: &str, id: Option<&str>) -> Result<()> {
    let is_meant = |entry: &Entry| {
        entry.tenant == tenant && id.is_none_or(|id| entry.id().eq_ignore_ascii_case(id.trim()))
    };
    update(path, |tokens| {
        if !tokens.iter().any(is_meant) {
            // What was given is not repeated, in case it is the token itself.
            let which = if id.is_some() { " with that id. `token list` shows the ids" } else { "" };
            bail!("{tenant:?} has no token in {}{which}", path.display());
        }
        tokens.retain(|entry| !is_meant(entry));
        Ok(())
    })
}

/// A line for each token, by tenant and then oldest first.
pub fn list(path: &Path) -> Result<String> {
    let mut entries = entries(path)?;
    entries.sort_by(|one, other| one.tenant.cmp(&other.tenant));
    let width = entries.iter().map(|entry| entry.tenant.len()).max().unwrap_or(0);
    let line = |entry: &Entry| {
        format!("{:width$}  {}  {}\n", entry.tenant, printable(entry.id()), printable(&entry.created))
    };
    Ok(entries.iter().map(line).collect())
}

impl Entry {
    /// The start of the hash, so that every token has one and none is stored.
    fn id(&self) -> &str {
        &self.sha256[..self.sha256.floor_char_boundary(ID_LENGTH)]
    }
}

impl Tokens {
    pub fn open(path: PathBuf) -> Result<Self> {
        ensure!(path.exists(), "there is no token file {}: `rootbound token add` makes one", path.display());
        let tokens = Self { path, known: Mutex::default() };
        tokens.tenant("")?;
        Ok(tokens)
    }

    /// An error if the file cannot be read: old contents could let a revoked token in.
    pub fn tenant(&self, token: &str) -> Result<Option<String>> {
        let file = open_afresh(&self.path).with_context(|| unreadable(&self.path))?;
        let metadata = file.metadata()?;
        let stamp = (sys::identity(&metadata), metadata.len(), sys::changed(&metadata));
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if known.as_ref().is_none_or(|known| known.stamp != stamp) {
            let entries = read(&file).with_context(|| unreadable(&self.path))?;
            let tenants = entries.into_iter().map(|entry| (entry.sha256, entry.tenant)).collect();
            *known = Some(Known { stamp, _file: file, tenants });
        }
        // The time that this look-up takes can tell of a hash, which does not help to find a token.
        Ok(known.as_ref().and_then(|known| known.tenants.get(&hash(token)).cloned()))
    }
}

/// The tenants that have a token in the file.
pub fn tenants(path: &Path) -> Result<BTreeSet<String>> {
    Ok(entries(path)?.into_iter().map(|entry| entry.tenant).collect())
}

fn entries(path: &Path) -> Result<Vec<Entry>> {
    let file = open_afresh(path).with_context(|| unreadable(path))?;
    read(&file).with_context(|| unreadable(path))
}

pub fn hash(token: &str) -> String {
    format!("{:x}", Sha256::digest(token))
}

fn unreadable(path: &Path) -> String {
    format!("cannot read the token file {}", path.display())
}

fn read(file: &File) -> Result<Vec<Entry>> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    let text = std::io::read_to_string(file)?;
    let text = text.trim_start_matches('\u{FEFF}');
    // As `touch` or `mktemp` leaves it.
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let version = serde_json::from_str::<Versioned>(text)?.version;
    ensure!(
        version == VERSION,
        "it has format version {version}, and this Rootbound reads version {VERSION}"
    );
    let tokens = serde_json::from_str::<Stored>(text)?.tokens;
    tokens.iter().try_for_each(|entry| check_tenant(&entry.tenant))?;
    Ok(tokens)
}

/// Under a lock, and in one step, so that no token is lost and no server sees half a file.
fn update(path: &Path, change: impl FnOnce(&mut Vec<Entry>) -> Result<()>) -> Result<()> {
    sys::require_http()?;
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let Some(folder) = path.parent() else { bail!("{} is not a file", path.display()) };
    let opened = File::open(folder).with_context(|| format!("cannot open {}", folder.display()))?;
    in_turn(folder, || {
        rewrite(&path, folder, change)?;
        rootbound::internal::sync(&opened).with_context(|| format!("cannot write {}", path.display()))
    })
}

fn rewrite(path: &Path, folder: &Path, change: impl FnOnce(&mut Vec<Entry>) -> Result<()>) -> Result<()> {
    let (existing, mut tokens) = match open_afresh(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => (None, Vec::new()),
        file => {
            let file = file.with_context(|| unreadable(path))?;
            (Some(file.metadata()?), read(&file).with_context(|| unreadable(path))?)
        }
    };
    change(&mut tokens)?;

    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        if let Some(existing) = &existing {
            // The server may run as another user.
            sys::keep_owner(file.as_file(), existing)?;
            file.as_file().set_permissions(existing.permissions())?;
        }
        writeln!(file, "{}", serde_json::to_string_pretty(&Stored { version: VERSION, tokens })?)?;
        rootbound::internal::sync(file.as_file())?;
        file.persist(path)?;
        Ok::<_, std::io::Error>(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
