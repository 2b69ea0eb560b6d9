//! A write under a quota beside one without, among few files and among many.

use std::cell::RefCell;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::corpus::Corpus;
use crate::measure::{Trial, header, medians, row, show};
use crate::server::{Peer, Server};

const FILES_IN_A_FOLDER: usize = 100;

pub fn run(corpus: &Corpus) -> Result<()> {
    header(&["Files in the root", "No quota", "Quota", "Ratio", "The write that counts them"]);
    let text = corpus.text(4096);
    for files in [200, 2000, 20_000, 200_000] {
        // A writer without a quota voids the tally, so each server has a root of its own.
        let start = |flags: &[&str]| {
            let root = corpus.beside(&format!("quota-{files}-{}", flags.len()));
            for number in 0..files {
                let folder = root.join((number / FILES_IN_A_FOLDER).to_string());
                std::fs::create_dir_all(&folder)?;
                std::fs::write(folder.join(number.to_string()), "")?;
            }
            Ok::<_, anyhow::Error>((
                RefCell::new(Server::start(Peer::Rootbound.command(&root)?.args(flags))?),
                root,
            ))
        };
        let servers = [start(&[])?, start(&["--quota=1TB"])?];
        std::process::Command::new("sync").status()?;
        let mut trials = servers.each_ref().map(|(server, root)| -> Trial<'_> {
            Box::new(|| {
                let (time, _) =
                    server.borrow_mut().call("write_file", json!({"path": "written", "content": text}))?;
                ensure!(std::fs::read_to_string(root.join("written"))? == text, "the write is not there");
                Ok(time)
            })
        });
        let first = trials[1]()?;
        let [without, with] = medians(300, trials)?;
        let ratio = format!("{:.2}", with.div_duration_f64(without));
        row(&[&files.to_string(), &show(without), &show(with), &ratio, &show(first)]);
    }
    Ok(())
}
