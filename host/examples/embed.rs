//! Rootbound in a Rust program: `cargo run --example embed -- FOLDER`

use rootbound::{Grant, History, Runtime};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).ok_or("name a folder")?;
    let state = History::usual_folder().ok_or("no home folder")?;
    let sandbox = Runtime::new()?.sandbox(Grant::new().root(folder).history(History::new(state)))?;

    // This blocks the thread. Where other tasks share it, use `call_async` or `unblock`.
    sandbox.write("hello.txt", "Hello from Rust\n")?;
    print!("{}", sandbox.call_async("grep", r#"{"pattern": "Hello"}"#).await?.text);
    Ok(())
}
