//! `rootbound review`: a local page over the library's `log`, `diff`, `undo`, `approve` and `reject`.
//!
//! `access` decides who is answered, `confinement` what the process can reach, and `api` what the page in `page/` can
//! ask. The server keeps nothing between requests.

mod access;
mod api;
mod assets;
mod browser;
mod confinement;
mod diff;
mod hunks;
mod overview;
mod server;
mod text;

use std::io::{Write, stdout};
use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::{Context, Result};
use rootbound::internal;

use self::access::Access;
use self::api::Api;
use self::browser::Redirect;
use self::server::Server;
use crate::arguments::{GrantFlags, ReviewFlags};
use crate::history::{self, Opened};
use crate::sys;

/// So many requests read or change the history at once.
const WORKERS: usize = 4;

pub fn serve(flags: ReviewFlags, grant: GrantFlags) -> Result<()> {
    let opens_browser = !flags.no_open;
    let Opened { runtime, sandbox, mut warnings, .. } = history::open_for_review(grant, flags)?;
    let histories = internal::histories(&sandbox);
    // Landlock can allow only a folder that exists, and the first call may be yet to come.
    for why in histories.iter().filter_map(|history| history.make_folder().err()) {
        tracing::warn!("{why}");
        warnings.push(why);
    }
    let listener = sys::listen(&[(Ipv4Addr::LOCALHOST, 0).into()]).context("cannot listen on 127.0.0.1")?;
    let access = Access::new(listener.local_addr()?)?;
    let address = access.address();
    let redirect = histories.first().filter(|_| opens_browser).and_then(|history| {
        let opened = Redirect::open(&history.folder, &address);
        opened.inspect_err(|error| tracing::warn!("no browser was opened: {error}")).ok()
    });
    let landlock = confinement::raise(&runtime, &sandbox, &histories)?;

    let api = Api { runtime, sandbox, warnings };
    let server = Arc::new(Server { access, api, redirect: redirect.into() });
    let threads =
        tokio::runtime::Builder::new_current_thread().max_blocking_threads(WORKERS).enable_all().build()?;
    // Dropping `threads` waits for an undo or approval that is under way.
    threads.block_on(async {
        let stop = sys::signals::stop_request()?;
        writeln!(stdout(), "{address}")?;
        eprintln!(
            "rootbound: keep this address to yourself. Ctrl-C ends the review. Landlock is {landlock}."
        );
        tokio::select! {
            failed = server.accept(listener) => failed,
            () = stop => Ok(()),
        }
    })
}
