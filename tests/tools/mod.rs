//! The tools, in the real component, on real folders.

mod arguments;
mod components;
mod cores;
mod editing;
mod finding;
mod library;
mod moving;
mod paging;
mod prefilter;
mod reading;
mod reference;
mod ripgrep;
mod texts;
mod writing;
