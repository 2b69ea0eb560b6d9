//! The real component and the real binary, on real folders. One binary, so that wasmtime is linked once.

mod batches;
mod cli;
mod documents;
mod history;
mod http;
mod inputs;
mod person;
mod support;
mod tools;
mod wall;
