//! Random raw WASI calls under each kind of grant, checked against a map from paths to contents.

use std::collections::BTreeMap;

use fastrand::Rng;
use rootbound::Grant;
use serde_json::{Value, json};

use crate::support::probe::Probe;
use crate::support::{CANARY, Scratch, contents};

const FOLDER: &str = "<dir>";
const BLOCK: usize = 4096;
/// `secret` is denied and `/a/locked` is protected where the rules say so. `out` leads outside.
const NAMES: [&str; 11] = ["a", "a", "a", "b", "b", "c", "locked", "LOCKED", "secret", "..", "out"];

#[derive(Clone, Copy, Debug, Default)]
struct Rules {
    denies: bool,
    protects: bool,
    is_read_only: bool,
    /// In entries, which all count one block here.
    quota: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
enum Operation {
    Append,
    Replace,
    MakeFolder,
    RemoveFile,
    RemoveFolder,
    Rename,
    SetTimes,
}

struct Model {
    rules: Rules,
    entries: BTreeMap<String, String>,
}

impl Model {
    /// The plain form of a path whose folders all exist, or `None` if it cannot be used.
    fn resolve(&self, path: &str) -> Option<String> {
        let mut names: Vec<&str> = Vec::new();
        for name in path.split('/') {
            if !names.is_empty() && !self.is_folder(&names.join("/")) {
                return None;
            }
            match name {
                ".." => drop(names.pop()?),
                "secret" if self.rules.denies => return None,
                name => names.push(name),
            }
        }
        Some(names.join("/"))
    }

    fn is_folder(&self, path: &str) -> bool {
        self.entries.get(path).is_some_and(|content| content == FOLDER)
    }

    fn may_change(&self, path: &str) -> bool {
        let is_denied = self.rules.denies && path.split('/').any(|name| name == "secret");
        let is_protected = self.rules.protects && format!("{path}/").to_lowercase().starts_with("a/locked/");
        !self.rules.is_read_only && !is_denied && !is_protected
    }

    /// What is at `path` and below it, by the rest of each path.
    fn tree(&self, path: &str) -> Vec<(String, String)> {
        let rest_of = |other: &str| {
            other.strip_prefix(path).filter(|rest| rest.is_empty() || rest.starts_with('/')).map(String::from)
        };
        self.entries.iter().filter_map(|(other, content)| Some((rest_of(other)?, content.clone()))).collect()
    }

    fn put(&mut self, path: &str, content: String) -> Option<()> {
        let has_room = self.rules.quota.is_none_or(|quota| self.entries.len() < quota);
        (has_room || self.entries.contains_key(path)).then(|| drop(self.entries.insert(path.into(), content)))
    }

    /// Returns `None`, and changes nothing, if the operation must fail.
    fn apply(&mut self, operation: Operation, path: &str, other: &str, text: &str) -> Option<()> {
        let path = self.resolve(path)?;
        if matches!(operation, Operation::Rename) && self.resolve(other).as_ref() == Some(&path) {
            return (!self.rules.is_read_only && self.entries.contains_key(&path)).then_some(());
        }
        self.may_change(&path).then_some(())?;
        let existing = self.entries.get(&path).cloned();
        let is_folder = self.is_folder(&path);
        match operation {
            Operation::Append if !is_folder => self.put(&path, existing.unwrap_or_default() + text),
            Operation::Replace if !is_folder => self.put(&path, text.into()),
            Operation::MakeFolder if existing.is_none() => self.put(&path, FOLDER.into()),
            Operation::RemoveFile if !is_folder => self.entries.remove(&path).map(drop),
            Operation::RemoveFolder if is_folder && self.tree(&path).len() == 1 => {
                self.entries.remove(&path).map(drop)
            }
            Operation::Rename => self.rename(&path, &self.resolve(other)?),
            Operation::SetTimes => existing.map(drop),
            _ => None,
        }
    }

    fn rename(&mut self, from: &str, to: &str) -> Option<()> {
        let tree = self.tree(from);
        let may_move = |(rest, _): &(String, String)| {
            [from, to].iter().all(|top| self.may_change(&format!("{top}{rest}")))
        };
        let fits = match self.tree(to).len() {
            0 => !to.starts_with(&format!("{from}/")),
            1 => self.is_folder(from) == self.is_folder(to) && !to.starts_with(&format!("{from}/")),
            _ => false,
        };
        (fits && !tree.is_empty() && tree.iter().all(may_move)).then_some(())?;
        self.entries.retain(|path, _| !format!("{path}/").starts_with(&format!("{from}/")));
        self.entries.extend(tree.into_iter().map(|(rest, content)| (format!("{to}{rest}"), content)));
        Some(())
    }
}

fn calls(operation: Operation, path: &str, other: &str, text: &str) -> Value {
    let temp = ".rootbound-tmp-0";
    match operation {
        Operation::Append => json!([["open-at", 0, path, "create write"], ["append-via-stream", 2, text, 1]]),
        Operation::Replace => {
            json!([
                ["open-at", 0, temp, "create exclusive write"],
                ["write", 2, text, 0],
                ["rename-at", 0, temp, 0, path]
            ])
        }
        Operation::MakeFolder => json!([["create-directory-at", 0, path]]),
        Operation::RemoveFile => json!([["unlink-file-at", 0, path]]),
        Operation::RemoveFolder => json!([["remove-directory-at", 0, path]]),
        Operation::Rename => json!([["rename-at", 0, path, 0, other]]),
        Operation::SetTimes => json!([["set-times-at", 0, path]]),
    }
}

/// The last name is never `..` or `out`, which name no entry that the model has.
fn random_path(random: &mut Rng) -> String {
    let mut names: Vec<_> = (0..random.usize(..5) / 2).map(|_| random.choice(NAMES).unwrap()).collect();
    names.push(random.choice(&NAMES[..9]).unwrap());
    names.join("/")
}

/// Returns how many operations succeeded, and how many only the rules stopped.
fn run(rules: Rules, seed: u64) -> (usize, usize) {
    use Operation::*;
    let scratch = Scratch::new();
    scratch
        .put("a/locked/c", "kept")
        .put("b/secret", if rules.denies { CANARY } else { "" })
        .put("c/locked", "");
    let mut model = Model { rules, entries: contents(&scratch.root) };
    // With a writable folder beside the root, the host runs a writing tool even if the root is read-only.
    let spare = scratch.folder("../spare");
    let outside = contents(&scratch.link("out", "../outside").top);
    let mut grant =
        if rules.is_read_only { Grant::new().mount_read_only(".", &scratch.root) } else { scratch.grant() };
    grant = grant.mount("spare", spare);
    grant = if rules.denies { grant.deny("secret") } else { grant };
    grant = if rules.protects { grant.deny_write("/a/locked") } else { grant };
    // The link counts too.
    grant = rules.quota.into_iter().fold(grant, |grant, quota| grant.quota(((quota + 1) * BLOCK) as u64));
    let probe = Probe::new(grant);

    let mut random = Rng::with_seed(seed);
    let (mut successes, mut stopped) = (0, 0);
    for step in 0..300 {
        let operation = random
            .choice([
                Append,
                Replace,
                MakeFolder,
                MakeFolder,
                RemoveFile,
                RemoveFolder,
                Rename,
                Rename,
                SetTimes,
            ])
            .unwrap();
        let (path, other, text) = (random_path(&mut random), random_path(&mut random), format!("{step};"));
        let mut unruled = Model { rules: Rules::default(), entries: model.entries.clone() };
        let is_expected = model.apply(operation, &path, &other, &text).is_some();
        let results = probe.run(calls(operation, &path, &other, &text));
        let context =
            format!("{rules:?}, seed {seed}, step {step}: {operation:?} on {path} and {other}: {results}");
        assert_eq!(!results.to_string().contains('!'), is_expected, "{context}");
        successes += usize::from(is_expected);
        stopped += usize::from(!is_expected && unruled.apply(operation, &path, &other, &text).is_some());

        let mut whole = outside.clone();
        whole.retain(|path, _| !path.starts_with("root/") || path == "root/out");
        whole.extend(model.entries.iter().map(|(path, content)| (format!("root/{path}"), content.clone())));
        assert_eq!(contents(&scratch.top), whole, "{context}");
    }
    (successes, stopped)
}

#[test]
fn the_root_follows_the_model_under_every_kind_of_grant() {
    let none = Rules::default();
    for rules in [
        Rules { denies: true, ..none },
        Rules { protects: true, ..none },
        Rules { quota: Some(9), ..none },
        Rules { is_read_only: true, ..none },
        Rules { denies: true, protects: true, quota: Some(12), ..none },
    ] {
        for seed in 0..3 {
            let (successes, stopped) = run(rules, seed);
            assert!(
                stopped > 0 && (successes > 10 || rules.is_read_only),
                "{rules:?}, seed {seed}: {successes}, {stopped}"
            );
        }
    }
}
