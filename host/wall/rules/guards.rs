//! What the guards allow of a change.
//!
//! Unlike under the operator's patterns, a folder that only holds a guarded entry can be deleted, moved and
//! copied. Otherwise one key in `node_modules` would make people turn the guards off.

use crate::commit::Place;
use crate::sys::Kind;
use crate::wall::bounds::Guards;
use crate::wall::fault::{Guard, Refusal, Result};
use crate::wall::resolve::View;

/// What a deletion takes that the guest cannot see.
#[derive(Default)]
pub struct Hidden {
    pub files: u64,
    /// The guard of something that could not be installed again.
    pub precious: Option<Guard>,
}

impl Hidden {
    pub fn require_history(&self, has_history: bool) -> Result<()> {
        match self.precious {
            Some(guard) if !has_history => Err(Refusal::NeedsHistory(guard).into()),
            _ => Ok(()),
        }
    }

    /// Judges what is at `relative` below the folder `top`, which is being deleted. It is counted only
    /// under its true path, and not under those that lead there through links.
    pub(super) fn add(
        &mut self,
        view: &View,
        top: &Place,
        relative: &str,
        kind: Kind,
        is_true_path: bool,
    ) -> Result<()> {
        let place = top.join(relative);
        let hiding = view.hiding(&place, kind.into());
        for guard in hiding.into_iter().chain(view.protecting(&place, kind.into())) {
            // Otherwise the name of `top` is a part of what is guarded, as that of `.github` is for its hooks.
            if !Guards::holds_anywhere(guard, relative, kind.into()) {
                return Err(Refusal::Guarded { guard, path: None }.into());
            }
        }
        self.files += u64::from(is_true_path && hiding.is_some() && kind != Kind::Folder);
        match hiding {
            Some(Guard::Secret(_)) if Guards::is_installed(&place.path) => {}
            hiding => self.precious = self.precious.or(hiding),
        }
        Ok(())
    }
}

/// Refuses a change that would make, alter or remove a `kind` of thing at `place`.
pub fn check_guards(view: &View, place: &Place, kind: Kind) -> Result<()> {
    match view.protecting(place, kind.into()) {
        Some(guard) => Err(Refusal::Guarded { guard, path: Some(view.shown(place)) }.into()),
        None => Ok(()),
    }
}

/// Judges one entry of a move. In a copy, it has no `old` place.
pub fn check_move(view: &View, old: Option<&Place>, new: &Place, kind: Kind) -> Result<()> {
    let was_hidden = old.and_then(|old| view.hiding(old, kind.into()));
    let was_installed = old.is_some_and(|old| Guards::is_installed(&old.path));
    let is_installed = Guards::is_installed(&new.path);
    // A refusal names no path that the guest could not see.
    let refuse = |guard, place: &Place| {
        Err(Refusal::Guarded { guard, path: was_hidden.is_none().then(|| view.shown(place)) }.into())
    };
    match (was_hidden, view.hiding(new, kind.into())) {
        (None, None) => {}
        (None, Some(guard)) => return refuse(guard, new),
        // Among installed packages, a secret could be deleted for good.
        (Some(guard), Some(_)) if is_installed && !was_installed => {
            return Err(Refusal::Unguards(guard).into());
        }
        (Some(_), Some(_)) => {}
        (Some(guard), None) => return Err(Refusal::Unguards(guard).into()),
    }
    let was_protected = old.and_then(|old| Some((view.protecting(old, kind.into())?, old)));
    match (was_protected, view.protecting(new, kind.into())) {
        (Some((Guard::RunsUnasked(_), _)), Some(Guard::RunsUnasked(_))) if was_installed && is_installed => {
            Ok(())
        }
        (Some((guard, old)), _) => refuse(guard, old),
        (None, Some(guard)) => refuse(guard, new),
        (None, None) => Ok(()),
    }
}
