//! Rootbound in a Rust program: `cargo run --example embed -- FOLDER`

use rootbound::{Grant, Runtime};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).ok_or("name a folder")?;
    let sandbox = Runtime::new()?.sandbox(Grant::new().root(folder))?;

    // This blocks the thread. Where other tasks share it, use `call_async` or `unblock`.
    sandbox.write("hello.txt", "Hello from Rust\n")?;
    print!("{}", sandbox.call_async("grep", r#"{"pattern": "Hello"}"#).await?.text);
    Ok(())
}
