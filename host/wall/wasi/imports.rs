//! All that a guest can import. Code that holds files never also holds a way out.

use wasmtime::Engine;
use wasmtime::component::{HasData, HasSelf, Linker, ResourceTable};
use wasmtime_wasi::cli::{WasiCli, WasiCliCtxView};
use wasmtime_wasi::clocks::{WasiClocks, WasiClocksCtxView};
use wasmtime_wasi::p2::bindings::sync::{cli, clocks, filesystem, io, random};
use wasmtime_wasi::random::{WasiRandom, WasiRandomCtx};

use super::State;
use super::bindings::{changes, folders};

/// Beyond the filesystem, these are here because ordinary toolchains import them unasked. The
/// environment is empty, stdin is at its end, and what goes to stdout and stderr is dropped.
const ALLOWED: &[&str] = &[
    "wasi:filesystem/types",
    "wasi:filesystem/preopens",
    "rootbound:files/changes",
    "rootbound:files/folders",
    "wasi:io/error",
    "wasi:io/poll",
    "wasi:io/streams",
    "wasi:clocks/wall-clock",
    "wasi:clocks/monotonic-clock",
    "wasi:random/random",
    "wasi:random/insecure",
    "wasi:random/insecure-seed",
    "wasi:cli/environment",
    "wasi:cli/exit",
    "wasi:cli/stdin",
    "wasi:cli/stdout",
    "wasi:cli/stderr",
    "wasi:cli/terminal-input",
    "wasi:cli/terminal-output",
    "wasi:cli/terminal-stdin",
    "wasi:cli/terminal-stdout",
    "wasi:cli/terminal-stderr",
    // Type definitions only.
    "rootbound:files/types",
];

/// Lets a refusal name the import. What confines is that [`linker`] defines nothing else.
pub fn is_allowed(import: &str) -> bool {
    ALLOWED.contains(&import.split('@').next().unwrap_or(import))
}

pub fn linker(engine: &Engine) -> wasmtime::Result<Linker<State>> {
    let mut linker = Linker::new(engine);
    let to = &mut linker;
    filesystem::types::add_to_linker::<_, HasSelf<State>>(to, |state| state)?;
    filesystem::preopens::add_to_linker::<_, HasSelf<State>>(to, |state| state)?;
    changes::add_to_linker::<_, HasSelf<State>>(to, |state| state)?;
    folders::add_to_linker::<_, HasSelf<State>>(to, |state| state)?;
    clocks::monotonic_clock::add_to_linker::<_, HasSelf<State>>(to, |state| state)?;
    clocks::wall_clock::add_to_linker::<_, WasiClocks>(to, State::clocks)?;
    io::error::add_to_linker::<_, Table>(to, |state| &mut state.table)?;
    io::poll::add_to_linker::<_, Table>(to, |state| &mut state.table)?;
    io::streams::add_to_linker::<_, Table>(to, |state| &mut state.table)?;
    random::random::add_to_linker::<_, WasiRandom>(to, State::random)?;
    random::insecure::add_to_linker::<_, WasiRandom>(to, State::random)?;
    random::insecure_seed::add_to_linker::<_, WasiRandom>(to, State::random)?;
    cli::environment::add_to_linker::<_, WasiCli>(to, State::cli)?;
    cli::exit::add_to_linker::<_, WasiCli>(to, State::cli)?;
    cli::stdin::add_to_linker::<_, WasiCli>(to, State::cli)?;
    cli::stdout::add_to_linker::<_, WasiCli>(to, State::cli)?;
    cli::stderr::add_to_linker::<_, WasiCli>(to, State::cli)?;
    cli::terminal_input::add_to_linker::<_, WasiCli>(to, State::cli)?;
    cli::terminal_output::add_to_linker::<_, WasiCli>(to, State::cli)?;
    cli::terminal_stdin::add_to_linker::<_, WasiCli>(to, State::cli)?;
    cli::terminal_stdout::add_to_linker::<_, WasiCli>(to, State::cli)?;
    cli::terminal_stderr::add_to_linker::<_, WasiCli>(to, State::cli)?;
    Ok(linker)
}

struct Table;

impl HasData for Table {
    type Data<'a> = &'a mut ResourceTable;
}

impl State {
    pub(super) fn clocks(&mut self) -> WasiClocksCtxView<'_> {
        WasiClocksCtxView { ctx: self.wasi.clocks(), table: &mut self.table }
    }

    fn random(&mut self) -> &mut WasiRandomCtx {
        self.wasi.random()
    }

    fn cli(&mut self) -> WasiCliCtxView<'_> {
        WasiCliCtxView { ctx: self.wasi.cli(), table: &mut self.table }
    }
}
