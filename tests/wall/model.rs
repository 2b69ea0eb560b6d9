//! Random operations on random paths, checked against a map from paths to contents.

use std::collections::BTreeMap;

use rootbound::Sandbox;

use crate::support::{CANARY, Scratch, contents, open};

const FOLDER: &str = "<dir>";
const NAMES: [&str; 12] = ["a", "a", "a", "b", "b", "b", "é", "c d", ".", "..", "out", "secret"];

/// The root without `out`, a link that leads outside, and `secret`, which is denied.
#[derive(Clone, Default)]
struct Model(BTreeMap<String, String>);

impl Model {
    /// The plain form of a path, or `None` if it cannot be used. The root is the empty path.
    fn resolve(&self, path: &str) -> Option<String> {
        let mut names: Vec<&str> = Vec::new();
        for name in path.split('/') {
            if !self.can_be_folder(&names.join("/")) {
                return None;
            }
            match name {
                "." => {}
                ".." => drop(names.pop()?),
                "secret" => return None,
                "out" if names.is_empty() => return None,
                name => names.push(name),
            }
        }
        Some(names.join("/"))
    }

    fn can_be_folder(&self, path: &str) -> bool {
        self.0.get(path).is_none_or(|content| content == FOLDER)
    }

    fn file(&self, path: &str) -> Option<&String> {
        self.0.get(path).filter(|content| *content != FOLDER)
    }

    fn tree(&self, path: &str) -> Vec<(String, String)> {
        let below = |other: &str| {
            other.strip_prefix(path).filter(|rest| rest.is_empty() || rest.starts_with('/')).map(String::from)
        };
        self.0.iter().filter_map(|(other, content)| Some((below(other)?, content.clone()))).collect()
    }

    fn insert(&mut self, path: &str, content: &str) {
        path.match_indices('/').for_each(|(end, _)| drop(self.0.insert(path[..end].into(), FOLDER.into())));
        self.0.insert(path.into(), content.into());
    }

    /// `None` if the operation must fail.
    fn apply(&mut self, operation: u8, (path, other): (&str, &str), content: &str) -> Option<()> {
        let path = self.resolve(path)?;
        match operation {
            0 | 1 if path.is_empty() || self.0.get(&path).is_some_and(|known| known == FOLDER) => {
                return None;
            }
            0 => self.insert(&path, content),
            1 => self.insert(&path, &(self.file(&path).cloned().unwrap_or_default() + content)),
            2 => drop(self.file(&path).cloned().and_then(|_| self.0.remove(&path))?),
            3 if path.is_empty() => {}
            3 => self.can_be_folder(&path).then(|| self.insert(&path, FOLDER))?,
            4 => {
                (self.tree(&path) == [(String::new(), FOLDER.into())]).then(|| drop(self.0.remove(&path)))?
            }
            _ => {
                let (target, tree) = (self.resolve(other)?, self.tree(&path));
                let is_free = !target.is_empty() && !self.0.contains_key(&target);
                (is_free && !tree.is_empty() && !target.starts_with(&format!("{path}/"))).then_some(())?;
                for (rest, content) in tree {
                    if operation == 5 {
                        self.0.remove(&format!("{path}{rest}"));
                    }
                    self.insert(&format!("{target}{rest}"), &content);
                }
            }
        }
        Some(())
    }
}

fn perform(
    sandbox: &Sandbox,
    operation: u8,
    (path, other): (&str, &str),
    content: &str,
) -> Result<(), rootbound::Error> {
    match operation {
        0 => sandbox.write(path, content).map(drop),
        1 => sandbox.append(path, content).map(drop),
        2 => sandbox.delete_file(path).map(drop),
        3 => sandbox.make_dir(path).map(drop),
        4 => sandbox.remove_dir(path).map(drop),
        5 => sandbox.move_file(path, other).map(drop),
        _ => sandbox.copy_file(path, other).map(drop),
    }
}

/// The last name is a plain one: the link itself may be moved, and `.` and `..` name no entry.
fn random_path(random: &mut fastrand::Rng) -> String {
    let way: Vec<_> = (0..random.usize(..3)).map(|_| random.choice(NAMES).unwrap()).collect();
    let path = [way, vec![random.choice(&NAMES[..8]).unwrap()]].concat().join("/");
    // Whether `secret/..` is denied or merely passes a missing folder is not the model's concern.
    if path.contains("secret/..") { random_path(random) } else { path }
}

#[test]
fn the_root_follows_the_model_and_the_outside_stays() {
    for seed in 0..8 {
        let (scratch, mut random) = (Scratch::new(), fastrand::Rng::with_seed(seed));
        scratch.link("out", "../outside").put("secret/a", CANARY);
        let (sandbox, mut model) = (open(scratch.grant().deny("secret")), Model::default());
        let (fixed, mut successes) = (contents(&scratch.top), 0);
        for step in 0..200 {
            let (operation, content) = (random.u8(..7), format!("{step};"));
            let (path, other) = (random_path(&mut random), random_path(&mut random));
            let result = perform(&sandbox, operation, (&path, &other), &content);
            let expected = model.apply(operation, (&path, &other), &content);
            let context = format!("seed {seed}, step {step}: {operation} on {path} and {other}: {result:?}");
            assert_eq!(result.is_ok(), expected.is_some(), "{context}");
            successes += usize::from(result.is_ok());

            let mut whole = fixed.clone();
            whole.extend(model.0.iter().map(|(path, content)| (format!("root/{path}"), content.clone())));
            assert_eq!(contents(&scratch.top), whole, "{context}");
            let known = model.resolve(&other).and_then(|path| model.file(&path).cloned());
            assert_eq!(sandbox.read_to_string(&other).ok().map(|text| text.value), known, "{context}");
        }
        assert!(successes > 20, "seed {seed} hardly did anything");
    }
}
