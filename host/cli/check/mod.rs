//! `rootbound check`: what an agent could reach, and what is risky about it. It changes nothing.

mod findings;
mod guards;
mod history;
mod survey;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use bytesize::ByteSize;
use rootbound::{Code, Limits, Root, Runtime, Sandbox};
use serde_json::{Value, json};

use self::findings::Findings;
use crate::config::{Config, StandIns, Terms};
use crate::sys::second_wall::{Reach, Status};
use crate::{FAILED, sys, tokens};

pub fn run(mut config: Config, token_file: Option<PathBuf>) -> Result<ExitCode> {
    let with_tokens = token_file.as_deref().map(tokens::tenants).transpose()?;
    config.protected.extend(token_file);
    let stand_ins = StandIns::new(&config)?;
    let runtime = config.runtime().build()?;
    let sandbox = runtime.sandbox(stand_ins.grant.clone())?;
    let (present, missing): (Vec<_>, Vec<_>) =
        sandbox.roots().into_iter().partition(|root| !stand_ins.missing.contains_key(&root.name));

    let mut warnings = Vec::new();
    for path in missing.iter().map(|root| &stand_ins.missing[&root.name]) {
        warnings.push(format!(
            "{} does not exist. A server would make it, empty: is it spelt right?",
            path.display()
        ));
    }
    warnings.extend(present.iter().filter_map(ephemeral));
    warnings.extend(config.warnings(with_tokens.is_some()));
    warnings.extend_from_slice(sandbox.warnings());
    for tenant in config.tenants.keys() {
        if with_tokens.as_ref().is_some_and(|known| !known.contains(tenant)) {
            warnings
                .push(format!("the tenant {tenant} has terms of its own, but no token: is it spelt right?"));
        }
    }
    let findings = Findings::gather(&config, &sandbox)?;
    warnings.extend(findings.warnings());
    let history = history::describe(&config, &sandbox, &mut warnings);

    // The attempt uses the embedded tools behind the same wall, whatever this grant runs.
    let embedded = if config.component.is_some() { Runtime::new()? } else { runtime.clone() };
    let prober = embedded.sandbox(stand_ins.grant.clone().tools(["list_dir"]))?;
    let (landlock, holds) = try_to_leave(&prober)?;

    let describe = |root: &Root| {
        let has_tenants = config.folders.get(&root.name).is_some_and(|mount| mount.is_per_tenant());
        let scope = if has_tenants { "; each tenant gets its own folder in it" } else { "" };
        let path = stand_ins.missing.get(&root.name).unwrap_or(&root.path);
        let access = if root.writable { "read-write" } else { "read-only" };
        format!("{} is {} ({access}{scope})", root.name, path.display())
    };
    let escape = if holds { "tried to leave each root: refused (outside-root)" } else { "NOT REFUSED" };
    let sections = [
        ("roots", sandbox.roots().iter().map(describe).collect()),
        ("deny", config.deny.clone()),
        ("denyWrite", config.deny_write.clone()),
        ("ask", config.ask.clone()),
        ("guards", guards::describe(config.json)),
        ("allow", config.allow.clone()),
        ("hidden", findings.hidden.clone()),
        ("protected", findings.protected.clone()),
        ("quota", config.terms.quota.iter().map(|quota| ByteSize(quota.0).to_string()).collect()),
        ("history", history),
        ("tenants", config.tenants.iter().map(|(tenant, own)| overrides(tenant, own)).collect()),
        ("tools", sandbox.tools().map(|tool| tool.name.clone()).collect()),
        ("imports", runtime.imports().to_vec()),
        ("limits", limits(sandbox.limits())),
        ("landlock", vec![landlock.to_string()]),
        ("escape", vec![escape.into()]),
        ("warnings", warnings),
        ("suggested", findings.flags_to_paste().into_iter().collect()),
    ];
    print(&sections, config.json)?;
    Ok(if holds { ExitCode::SUCCESS } else { ExitCode::from(FAILED) })
}

/// Returns Landlock's status, and whether every attempt was refused.
fn try_to_leave(prober: &Sandbox) -> Result<(Status, bool)> {
    let attempt = || {
        let roots = prober.roots();
        let landlock = Reach::of_roots(&roots)?.raise()?;
        let is_refused = |root: &Root| {
            prober
                .list_dir(&format!("{}/..", root.name))
                .is_err_and(|error| error.code() == Code::OutsideRoot)
        };
        let second_wall_holds = landlock != Status::Active || std::fs::read_dir("/").is_err();
        Ok((landlock, roots.iter().all(is_refused) && second_wall_holds))
    };
    // Landlock binds only that thread, so this one can still remove the stand-ins.
    std::thread::scope(|scope| scope.spawn(attempt).join()).map_err(|_| anyhow!("the attempt crashed"))?
}

fn overrides(tenant: &str, own: &Terms) -> String {
    let terms = [
        own.read_only.0.then(|| "read-only".into()),
        own.max_bytes.map(|size| format!("maxBytes {}", ByteSize(size.0))),
        own.quota.map(|size| format!("quota {}", ByteSize(size.0))),
        own.history.map(|is_on| if is_on.0 { "history" } else { "no history" }.into()),
    ];
    let terms: Vec<String> = terms.into_iter().flatten().collect();
    format!("{tenant}: {}", if terms.is_empty() { "as everyone".into() } else { terms.join(", ") })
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

fn ephemeral(root: &Root) -> Option<String> {
    let filesystem = sys::ephemeral_filesystem(&root.path).filter(|_| root.writable)?;
    Some(format!(
        "{} is on an ephemeral filesystem ({filesystem}): a restart or redeploy wipes it",
        root.path.display()
    ))
}
