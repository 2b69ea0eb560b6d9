//! What each command does.

use std::io::{IsTerminal, Read, Write, stdout};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::CommandFactory;
use rootbound::{Component, Output, Runtime, RuntimeBuilder, Sandbox, Tool, internal};
use serde_json::{Value, json};

use crate::arguments::{Cli, Command, TokenCommand, Which};
use crate::config::{Config, StandIns};
use crate::sys::second_wall::{Reach, Right};
use crate::values::TENANT;
use crate::{FAILED, check, compiler, history, http, mcp, review, stdio, sys, tokens};

pub fn run(command: Command) -> Result<ExitCode> {
    sys::raise_file_limit();
    match command {
        Command::Serve { http: Some(address), tokens, folders, grant } => {
            http::serve(&address, tokens, Config::new(folders.add_to(grant))?)?
        }
        Command::Serve { folders, grant, .. } => {
            let config = Config::new(folders.add_to(grant))?.with_history_by_default();
            let (runtime, sandbox) = confine(&config, stdio::with_permits(config.runtime()), None)?;
            stdio::serve(runtime, sandbox, &config)?;
        }
        Command::Call { tool, arguments, grant } => {
            return call(&tool, arguments, &Config::new(grant)?.with_history_by_default());
        }
        Command::History(command) => return history::run(command),
        Command::Review { review, grant } => review::serve(review, grant)?,
        Command::Tools { grant } => list_tools(&Config::new(grant)?.with_history_by_default())?,
        Command::Check { http: None, tokens: None, folders, grant } => {
            return check::run(Config::new(folders.add_to(grant))?.with_history_by_default(), None);
        }
        Command::Check { tokens, folders, grant, .. } => {
            return check::run(Config::new(folders.add_to(grant))?, tokens);
        }
        Command::Component { which, output } => {
            let component = match which {
                Which::Full => Component::Full,
                Which::Files => Component::Files,
                Which::Flat => Component::Flat,
            };
            std::fs::write(&output, component.bytes())
                .with_context(|| format!("cannot write {}", output.display()))?;
        }
        Command::Token(TokenCommand::Add(flags)) => {
            writeln!(stdout(), "{}", tokens::add(&flags.tokens, &flags.tenant)?)?
        }
        Command::Token(TokenCommand::List { tokens }) => {
            stdout().write_all(tokens::list(&tokens)?.as_bytes())?
        }
        Command::Token(TokenCommand::Remove { flags, id }) => {
            tokens::remove(&flags.tokens, &flags.tenant, id.as_deref())?
        }
        Command::Compile { part: None } => compiler::serve()?,
        Command::Compile { part: Some(name) } => {
            internal::compile(internal::Part::named(&name).context("there is no such part")?)?
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "rootbound", &mut script);
            stdout().write_all(&script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The one sandbox of this process, which from here on can reach nothing else. `only_tool` is the
/// one that will be called, if that is known.
fn confine(config: &Config, runtime: RuntimeBuilder, only_tool: Option<&str>) -> Result<(Runtime, Sandbox)> {
    if config.needs_tenant() {
        bail!(
            "{TENANT} stands for the tenant that a token proves, so it needs `serve --http` with `--tokens`"
        );
    }
    config.require_history_folder()?;
    let runtime = runtime.build()?;
    let sandbox = runtime.sandbox(config.grant()?)?;
    for warning in config.warnings(false).iter().chain(sandbox.warnings()) {
        tracing::warn!("{warning}");
    }
    let is_called = |tool: &&Tool| only_tool.is_none_or(|name| name.ends_with(&tool.name));
    let needs_history =
        sandbox.tools().filter(is_called).any(|tool| tool.writes || tool.name == "list_changes");
    let mut histories = internal::histories(&sandbox);
    histories.retain(|history| history.is_written && needs_history);
    for why in histories.iter().filter_map(|history| history.make_folder().err()) {
        tracing::warn!("{why}");
    }
    let mut reach = Reach::of_sandbox(&sandbox.roots(), &histories)?;
    if let Some(cache) = compiler::prepare(&runtime, only_tool) {
        reach.add(&cache, Right::Read)?;
    }
    let status = reach.raise()?;
    tracing::debug!(%status, "Landlock");
    Ok((runtime, sandbox))
}

fn call(tool: &str, mut arguments: String, config: &Config) -> Result<ExitCode> {
    let (_, sandbox) = confine(config, config.runtime(), Some(tool))?;
    let sandbox = internal::with_client(sandbox, "rootbound call");
    if arguments == "-" {
        // One byte over is enough for the sandbox to refuse it.
        let mut bytes = Vec::new();
        std::io::stdin()
            .take(config.grant()?.max_argument_bytes().saturating_add(1))
            .read_to_end(&mut bytes)?;
        arguments = String::from_utf8(bytes).context("the arguments on stdin are not UTF-8")?;
    }
    let output = match sandbox.call(tool, arguments.trim_start_matches('\u{FEFF}')) {
        Ok(output) => output,
        Err(error) => {
            let text = mcp::error_text(&error, config.json);
            if config.json { writeln!(stdout(), "{text}") } else { writeln!(std::io::stderr(), "{text}") }?;
            return Ok(ExitCode::from(FAILED));
        }
    };
    let text = if config.json { with_attachments(output) } else { output.text };
    // Into a pipe, a file's text goes exactly as it is.
    let ends_line = !text.ends_with('\n') && (config.json || stdout().is_terminal());
    stdout().write_all([text.as_str(), if ends_line { "\n" } else { "" }].concat().as_bytes())?;
    stdout().flush()?;
    Ok(ExitCode::SUCCESS)
}

/// A command line has no place for an image but the JSON itself.
fn with_attachments(output: Output) -> String {
    let object = (!output.attachments.is_empty()).then(|| serde_json::from_str(&output.text));
    let Some(Ok(Value::Object(mut object))) = object else { return output.text };
    let attachments =
        output.attachments.iter().map(|file| json!({"mimeType": file.media_type, "data": mcp::base64(file)}));
    object.insert("attachments".into(), attachments.collect());
    Value::Object(object).to_string()
}

fn list_tools(config: &Config) -> Result<()> {
    let stand_ins = StandIns::new(config)?;
    let sandbox = config.runtime().build()?.sandbox(stand_ins.grant.clone())?;
    if config.json {
        return Ok(writeln!(stdout(), "{}", serde_json::to_string(&mcp::definitions(&sandbox))?)?);
    }
    for tool in sandbox.tools() {
        let summary = tool.description.split_inclusive(". ").next().unwrap_or_default().trim();
        writeln!(stdout(), "{:<18} {}", tool.name, summary.replace(char::is_control, " "))?;
    }
    Ok(())
}
