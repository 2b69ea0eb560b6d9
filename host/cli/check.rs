//! `rootbound check`: what an agent could reach, found by trying it.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use bytesize::ByteSize;
use rootbound::{Code, Limits, Root, Runtime, Sandbox};
use serde_json::{Value, json};

use crate::FAILED;
use crate::config::Config;
use crate::second_wall::{self, Status};

const SECRETS: &str = "{.env,.env.*,*.env,.envrc,*.pem,*.key,*.p12,*.pfx,*.jks,*.kdbx,id_rsa,id_dsa,id_ecdsa,id_ed25519,\
    .netrc,.npmrc,.pypirc,.pgpass,.git-credentials,credentials,credentials.json,secrets.*,*.tfstate}";
const HARMLESS_ENDINGS: [&str; 3] = [".example", ".sample", ".template"];
const MAX_LISTED: usize = 20;
/// How many pages of a search for secrets are read; one covers 200,000 entries.
const MAX_PAGES: usize = 5;

pub fn run(mut config: Config) -> Result<ExitCode> {
    let runtime = config.runtime()?;
    let sandbox = runtime.sandbox(config.grant()?)?;
    let roots = sandbox.roots();

    // The attempts below use the embedded tools behind the same wall, whatever this grant offers.
    let embedded = if config.component.is_some() { Runtime::new()? } else { runtime.clone() };
    (config.tools, config.audit) = (None, None);
    let prober = embedded.sandbox(config.grant()?.json(true).max_bytes(1 << 20).max_chars(1 << 20))?;

    let mut warnings: Vec<_> = roots.iter().filter_map(ephemeral).collect();
    let landlock = second_wall::raise(&roots)?;
    let escapes =
        roots.iter().map(|root| prober.list_dir(&format!("{}/..", root.name)).map_err(|error| error.code()));
    let holds = escapes.into_iter().all(|attempt| attempt.is_err_and(|code| code == Code::OutsideRoot))
        && (landlock != Status::Active || std::fs::read_dir("/").is_err());
    warnings.extend(secrets(&prober)?);

    let describe = |root: &Root| {
        let has_tenants = config.folders.get(&root.name).is_some_and(|mount| mount.is_per_tenant());
        let scope = if has_tenants { "; each tenant gets its own folder in it" } else { "" };
        format!(
            "{} is {} ({}{scope})",
            root.name,
            root.path.display(),
            if root.writable { "read-write" } else { "read-only" }
        )
    };
    let sections = [
        ("roots", roots.iter().map(describe).collect()),
        ("deny", config.deny.clone()),
        ("quota", config.terms.quota.iter().map(|quota| ByteSize(*quota).to_string()).collect()),
        ("tools", sandbox.tools().map(|tool| tool.name.clone()).collect()),
        ("imports", runtime.imports().to_vec()),
        ("limits", limits(sandbox.limits())),
        ("landlock", vec![landlock.to_string()]),
        (
            "escape",
            vec![
                if holds { "tried to leave each root: refused (outside-root)" } else { "NOT REFUSED" }.into(),
            ],
        ),
        ("warnings", warnings),
    ];
    print(&sections, config.json)?;
    Ok(if holds { ExitCode::SUCCESS } else { ExitCode::from(FAILED) })
}

fn print(sections: &[(&str, Vec<String>)], as_json: bool) -> std::io::Result<()> {
    let mut out = std::io::stdout().lock();
    if as_json {
        return writeln!(
            out,
            "{}",
            sections.iter().map(|(name, lines)| (*name, json!(lines))).collect::<Value>()
        );
    }
    for (name, lines) in sections {
        let separator = if *name == "tools" { ", " } else { "\n          " };
        let text = if lines.is_empty() { "none".into() } else { lines.join(separator) };
        writeln!(out, "{name:<9} {text}")?;
    }
    Ok(())
}

fn limits(limits: &Limits) -> Vec<String> {
    vec![
        format!("timeoutMs: {}", limits.timeout.as_millis()),
        format!("memory: {}", ByteSize(limits.memory)),
        format!("handles: {}", limits.handles),
        format!("pathLength: {}", limits.path_length),
        format!("directoryEntries: {}", limits.directory_entries),
        format!("bytesWritten: {}", ByteSize(limits.bytes_written)),
        format!("bytesReturned: {}", ByteSize(limits.bytes_returned)),
    ]
}

fn secrets(prober: &Sandbox) -> Result<Vec<String>> {
    let (mut found, files_done) = glob(prober, SECRETS)?;
    found.retain(|path| !HARMLESS_ENDINGS.iter().any(|ending| path.ends_with(ending)));
    let mut warnings: Vec<_> =
        found.iter().map(|path| format!("{path} looks like a secret; hide it with --deny")).collect();
    let (repositories, folders_done) = glob(prober, ".git/")?;
    let about_git = "holds every past version, and hooks that git runs; hide it with --deny .git";
    warnings.splice(0..0, repositories.iter().map(|path| format!("{path} {about_git}")));
    if let Some(more @ 1..) = warnings.len().checked_sub(MAX_LISTED) {
        warnings.splice(MAX_LISTED.., [format!("and {more} more")]);
    }
    if !(files_done && folders_done) {
        warnings.push("not everything could be searched for secrets".into());
    }
    Ok(warnings)
}

/// The matches, ignored ones included, and whether those are all.
fn glob(prober: &Sandbox, pattern: &str) -> Result<(Vec<String>, bool)> {
    let mut call = ("glob", json!({"pattern": pattern, "include_ignored": true, "max_results": 10_000}));
    let mut paths = Vec::new();
    for _ in 0..MAX_PAGES {
        let Ok(output) = prober.call(call.0, &call.1.to_string()) else { break };
        let page: Value = serde_json::from_str(&output.text)?;
        paths.extend(page["content"].as_str().unwrap_or_default().lines().map(String::from));
        let Some(cursor) = output.cursor else { return Ok((paths, true)) };
        call = ("fetch_full_result", json!({"cursor": cursor}));
    }
    Ok((paths, false))
}

fn ephemeral(root: &Root) -> Option<String> {
    let filesystem = ephemeral_filesystem(&root.path).filter(|_| root.writable)?;
    Some(format!(
        "{} is on an ephemeral filesystem ({filesystem}): a restart or redeploy wipes it",
        root.path.display()
    ))
}

#[cfg(target_os = "linux")]
fn ephemeral_filesystem(path: &Path) -> Option<&'static str> {
    // The magic numbers of statfs(2).
    match rustix::fs::statfs(path).ok()?.f_type as u32 {
        0x0102_1994 => Some("tmpfs"),
        0x8584_58f6 => Some("ramfs"),
        0x794c_7630 => Some("overlay"),
        _ => None,
    }
}

#[cfg(not(target_os = "linux"))]
fn ephemeral_filesystem(_: &Path) -> Option<&'static str> {
    None
}
