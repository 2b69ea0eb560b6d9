//! What the guards cover in the granted folders, and what is still in reach.

use std::collections::BTreeMap;

use anyhow::Result;
use rootbound::Sandbox;
use rootbound::internal::{INSTALLED, NOT_SECRETS, Patterns};

use super::guards::shortened;
use super::survey::{Found, Guarded, survey};
use crate::config::Config;
use crate::terminal::printable;

/// The guards spare source code of these names, though some projects keep their keys in it.
const MAY_BE_SECRETS: &[&str] = &["secret.*", "secrets.*", "credentials.*"];

/// What other programs run and ordinary work has to change, so that no guard covers it, and who runs it.
#[rustfmt::skip]
const RUN_BY: &[(&str, &[&str])] = &[
    ("CI (.github/workflows)", &[".github"]),
    ("CI", &[".gitlab-ci.yml", ".circleci", ".buildkite", ".travis.yml", "azure-pipelines.yml", "Jenkinsfile"]),
    ("build tools", &["Makefile", "justfile", "package.json", "setup.py", "build.rs", ".cargo"]),
];

pub struct Findings {
    deny: Patterns,
    /// What needs approval is as safe.
    deny_write: Patterns,
    may_be_secrets: Patterns,
    /// What is installed there is not the project's own, and would drown the rest.
    installed: Patterns,
    /// The patterns that have matched nothing so far, each with its flag.
    idle: Vec<(&'static str, String, Patterns)>,
    pub hidden: Vec<String>,
    pub protected: Vec<String>,
    repositories: Vec<String>,
    secrets: Vec<String>,
    open_links: Vec<String>,
    runnable: BTreeMap<&'static str, Runnable>,
    lifted: Vec<String>,
    troubles: Vec<String>,
    is_complete: bool,
}

struct Runnable {
    first: String,
    count: usize,
    run_by: &'static str,
}

impl Findings {
    pub fn gather(config: &Config, sandbox: &Sandbox) -> Result<Self> {
        let mut idle = Vec::new();
        let flags = [
            ("deny", &config.deny),
            ("deny-write", &config.deny_write),
            ("ask", &config.ask),
            ("allow", &config.allow),
        ];
        for (flag, patterns) in flags {
            let items = patterns.iter().flat_map(|pattern| Patterns::items(pattern));
            for item in items.filter(|item| !item.starts_with('!')) {
                // The whole pattern is valid, but a part of it need not be.
                idle.extend(Patterns::new(sandbox, &[item]).map(|compiled| (flag, item.into(), compiled)));
            }
        }
        let samples = NOT_SECRETS.iter().map(|sample| format!("!**/{sample}"));
        let may_be_secrets: Vec<_> = MAY_BE_SECRETS.iter().map(ToString::to_string).chain(samples).collect();
        let mut findings = Self {
            deny: Patterns::new(sandbox, &config.deny)?,
            deny_write: Patterns::new(sandbox, &[&config.deny_write[..], &config.ask].concat())?,
            may_be_secrets: Patterns::new(sandbox, &may_be_secrets)?,
            installed: Patterns::new(sandbox, INSTALLED)?,
            idle,
            hidden: Vec::new(),
            protected: Vec::new(),
            repositories: Vec::new(),
            secrets: Vec::new(),
            open_links: Vec::new(),
            runnable: BTreeMap::new(),
            lifted: Vec::new(),
            troubles: Vec::new(),
            is_complete: false,
        };
        let surveyed = survey(config, sandbox, |found| findings.look_at(found))?;
        findings.hidden = shortened(&findings.hidden);
        findings.hidden.extend(surveyed.ignore_files.iter().map(|file| format!("and all that {file} lists")));
        findings.protected = shortened(&findings.protected);
        Ok(Self { is_complete: surveyed.is_complete, troubles: surveyed.troubles, ..findings })
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.troubles.clone();
        for (flag, pattern, _) in self.idle.iter().filter(|_| self.is_complete) {
            warnings.push(format!("the {flag} pattern {pattern:?} matches nothing that is there now"));
        }
        warnings.extend(shortened(&[&self.open_links[..], &self.repositories, &self.secrets].concat()));
        warnings.extend(shortened(&self.lifted));
        for (name, Runnable { first, count, run_by }) in &self.runnable {
            let others = if *count > 1 { format!(" (and {} more)", count - 1) } else { String::new() };
            warnings.push(format!(
                "{first}{others} can be changed, and is run by {run_by}; protect it with --deny-write {name}"
            ));
        }
        if !self.is_complete {
            warnings.push("not everything could be searched for secrets".into());
        }
        warnings
    }

    pub fn flags_to_paste(&self) -> Option<String> {
        let flags: Vec<_> = self.runnable.keys().map(|name| format!("--deny-write {name}")).collect();
        (!flags.is_empty()).then(|| flags.join(" "))
    }

    fn look_at(&mut self, found: &Found<'_>) {
        let Found { path, label, is_file, .. } = *found;
        self.idle.retain(|(_, _, pattern)| !pattern.matches(path, is_file));
        self.look_at_link(found);
        if self.deny.covers(path, is_file) || self.installed.covers(path, is_file) {
            return;
        }
        let is_open = found.is_writable && !self.deny_write.covers(path, is_file);
        self.look_at_guard(found, is_open);
        if found.guarded == Guarded::Hidden {
            return;
        }
        let name = path.rsplit('/').next().unwrap_or(path);
        if name == ".git" && !is_file {
            self.repositories.push(format!("{label} holds every past version; hide it with --deny .git"));
        }
        if is_file && found.guarded_by_default != Guarded::Hidden && self.may_be_secrets.matches(path, true) {
            self.secrets.push(format!("{label} looks like a secret; hide it with --deny"));
        }
        let known = RUN_BY
            .iter()
            .find_map(|(run_by, names)| Some((*run_by, *names.iter().find(|known| **known == name)?)));
        // Of this folder, only one part is run.
        let workflow = format!("{path}/workflows/any.yml");
        let is_run_part_open = name != ".github"
            || [&self.deny, &self.deny_write].iter().all(|patterns| !patterns.covers(&workflow, true));
        if let Some((run_by, name)) =
            known.filter(|_| is_open && is_run_part_open && found.guarded == Guarded::No)
        {
            self.runnable
                .entry(name)
                .or_insert_with(|| Runnable { first: label.into(), count: 0, run_by })
                .count += 1;
        }
    }

    /// A guarded folder is named without all that it holds.
    fn look_at_guard(&mut self, found: &Found<'_>, is_open: bool) {
        let label = found.label;
        match (found.guarded_by_default, found.guarded) {
            (Guarded::No, _) => {}
            (usual, now) if usual == now && found.is_as_its_folder => {}
            (_, Guarded::Hidden) => self.hidden.push(label.into()),
            (Guarded::Protected, Guarded::Protected) => self.protected.push(label.into()),
            (Guarded::Hidden, _) => {
                self.secrets.push(format!("{label} can be read, because --allow lifts its guard"))
            }
            (Guarded::Protected, _) if is_open && (found.is_file || !found.is_as_its_folder) => {
                self.lifted.push(format!("{label} can be changed, because --allow lifts its guard"));
            }
            (Guarded::Protected, _) => {}
        }
    }

    /// A pattern or a guard names the link, and the file is still within reach by its own name.
    fn look_at_link(&mut self, found: &Found<'_>) {
        let is_visible =
            |target: &&str| !self.deny.covers(target, false) && found.target_guarded != Guarded::Hidden;
        let Some(target) = found.target.as_deref().filter(is_visible) else { return };
        let is_open = found.is_writable
            && !self.deny_write.covers(target, false)
            && found.target_guarded == Guarded::No;
        let flag = if self.deny.covers(found.path, false)
            || (found.guarded == Guarded::Hidden && !found.is_as_its_folder)
        {
            "--deny"
        } else if is_open
            && (self.deny_write.covers(found.path, false) || found.guarded == Guarded::Protected)
        {
            "--deny-write"
        } else {
            return;
        };
        let target = printable(target);
        self.open_links.push(format!(
            "{} is a link to {target}, which no pattern covers; add it with {flag}",
            found.label
        ));
    }
}
