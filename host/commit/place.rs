//! True paths: where in a root something is, with no link and no `..` in the name.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::names::fold;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    /// An index into the grant's roots.
    pub root: usize,
    /// It is empty for the root itself.
    pub path: String,
}

impl Place {
    pub fn top(root: usize) -> Self {
        Self { root, path: String::new() }
    }

    pub fn join(&self, relative: &str) -> Self {
        let mut path = String::with_capacity(self.path.len() + 1 + relative.len());
        path.push_str(&self.path);
        let mut joined = Self { root: self.root, path };
        joined.push(relative);
        joined
    }

    pub fn push(&mut self, relative: &str) {
        if relative == "." {
            return;
        }
        if !self.path.is_empty() {
            self.path.push('/');
        }
        self.path.push_str(relative);
    }

    pub fn pop(&mut self) {
        self.path.truncate(self.path.rfind('/').unwrap_or(0));
    }

    pub fn parent(&self) -> Self {
        let mut parent = self.clone();
        parent.pop();
        parent
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// How many folders lie between this place and its root.
    pub fn depth(&self) -> usize {
        self.path.matches('/').count()
    }

    /// The path from `outer` to this place, which is `.` if the two are the same.
    pub fn below(&self, outer: &Self) -> Option<&str> {
        match self.path.strip_prefix(&outer.path).filter(|_| self.root == outer.root)? {
            "" => Some("."),
            rest if outer.path.is_empty() => Some(rest),
            rest => rest.strip_prefix('/'),
        }
    }

    /// The keys of all that is in this folder, which is not a root. `0` is the character after the slash.
    pub fn inside(&self) -> Range<Self> {
        let with = |end: char| Self { root: self.root, path: format!("{}{end}", self.path) };
        with('/')..with('0')
    }

    pub fn folded(&self) -> Self {
        Self { root: self.root, path: fold(&self.path).into() }
    }
}
