//! What the model is told of where it is. It names no denied path, and no path of this machine.

use rootbound::Sandbox;
use rootbound::internal::Patterns;
use serde_json::Value;

use crate::config::Config;

const MAX_PATTERNS: usize = 30;
const GUARDS: &str = "Guards hide secrets and what agents' ignore files list, so no listing or search shows those. \
    What git, editors, agents and shells run by themselves is never changed without a person's approval.";

pub fn instructions(config: &Config, sandbox: &Sandbox) -> String {
    let roots = sandbox.roots();
    let access = |is_writable| if is_writable { "read-write" } else { "read-only" };
    let mut lines = Vec::new();
    match roots.iter().find(|root| root.name == ".") {
        Some(root) => {
            // How a server lays out its tenants' folders is none of their business.
            let name = root.path.file_name().filter(|_| !config.has_tenants());
            let name =
                name.map_or(String::new(), |name| format!(" named {}", quoted(&name.to_string_lossy())));
            lines.push(format!(
                "These tools work in one root folder{name} ({}). Give paths relative to it, with / between \
                 names; \".\" is the root itself. Nothing outside can be reached.",
                access(root.writable)
            ));
        }
        None => lines
            .push("These tools reach only the mounts below. Every path starts with a mount's name.".into()),
    }
    let mounts = roots.iter().filter(|root| root.name != ".");
    let mounts: Vec<_> =
        mounts.map(|mount| format!("{}/ ({})", mount.name, access(mount.writable))).collect();
    if !mounts.is_empty() {
        lines.push(format!(
            "Paths that start with a mount's name lead to that folder: {}.",
            mounts.join(", ")
        ));
    }
    if config.allow != ["*"] {
        lines.push(GUARDS.into());
    }
    if roots.iter().any(|root| root.writable) {
        lines.extend(protected_paths(config, sandbox, &config.deny_write, "can be read but not changed"));
        lines.extend(protected_paths(
            config,
            sandbox,
            &config.ask,
            "are changed only with a person's approval",
        ));
    }
    lines.push(
        "A long result is cut and ends with a cursor. Pass it, unchanged, to fetch_full_result for the rest."
            .into(),
    );
    lines.join("\n")
}

fn protected_paths(
    config: &Config,
    sandbox: &Sandbox,
    patterns: &[String],
    predicate: &str,
) -> Option<String> {
    let deny = Patterns::new(sandbox, &config.deny).ok()?;
    let is_hidden =
        |pattern: &str| deny.covers(pattern.trim_start_matches(['!', '/']).trim_end_matches('/'), false);
    let shown = patterns.iter().filter(|pattern| !is_hidden(pattern));
    let mut patterns: Vec<_> = shown.map(|pattern| quoted(pattern)).collect();
    if patterns.len() > MAX_PATTERNS {
        patterns.splice(MAX_PATTERNS.., ["and more".into()]);
    }
    let list = patterns.join(", ");
    (!list.is_empty()).then(|| format!("Paths that match these gitignore patterns {predicate}: {list}."))
}

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}
