//! The history: what it records, what an undo restores, and what happens when either goes wrong.

mod audit;
mod commands;
mod conflicts;
mod crashes;
mod disks;
mod expiry;
mod finding;
mod format;
mod held;
mod merging;
mod model;
mod patches;
mod random;
mod reach;
mod restoring;
mod room;
mod selecting;
mod sessions;
mod settings;
mod terminal;
mod trouble;
