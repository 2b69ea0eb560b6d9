//! The real binary, given what models send and what disks do.

mod advice;
mod arguments;
mod disks;
mod globs;
mod guards;
mod ignores;
mod images;
mod losses;
mod multiline;
mod slips;
mod spellings;
