//! The allow-list in `allowed.txt`. Every name that a copy writes is taken from it, never from the template.

use std::collections::BTreeMap;

pub type Name = &'static str;

pub struct Grammar(BTreeMap<Name, Rule>);

#[derive(Default)]
struct Rule {
    attributes: Vec<Name>,
    children: Vec<Name>,
}

impl Grammar {
    pub fn new() -> Self {
        let mut rules = BTreeMap::<Name, Rule>::new();
        for line in include_str!("allowed.txt").lines().filter(|line| !line.starts_with('#')) {
            let mut columns = line.split('|');
            let [elements, attributes, children] = [(); 3].map(|()| columns.next().unwrap_or_default());
            for element in elements.split_whitespace() {
                let rule = rules.entry(element).or_default();
                rule.attributes.extend(attributes.split_whitespace());
                rule.children.extend(children.split_whitespace());
            }
        }
        Self(rules)
    }

    pub fn attributes(&self, element: Name) -> &[Name] {
        self.0.get(element).map_or(&[], |rule| &rule.attributes)
    }

    /// The full name of the child of `parent` that has this local name, if it is allowed.
    pub fn child(&self, parent: Name, local_name: &str) -> Option<Name> {
        self.0.get(parent)?.children.iter().copied().find(|name| local(name) == local_name)
    }
}

/// `name` without its prefix.
pub fn local(name: Name) -> Name {
    name.split_once(':').map_or(name, |(_, local)| local)
}
