//! Calls that each replaced what the one before had left are taken back as one, so that a file is merged once.

use std::collections::{HashMap, HashSet};

use super::select::{Cast, Role};
use crate::commit::StepId;
use crate::history::model::{Put, StepKind};
use crate::history::node::Node;

#[derive(Default)]
pub struct Runs {
    /// By a run's newest step: its change as a whole, and its other steps.
    pub joined: HashMap<StepId, (Put, Vec<StepId>)>,
    pub absorbed: HashSet<StepId>,
}

impl Runs {
    pub fn of(cast: &[Cast]) -> Self {
        let (mut runs, mut open) = (Self::default(), HashMap::new());
        let is_whole =
            |node: &Option<Node>| node.as_ref().is_some_and(|node| node.is_file() && node.start() == 0);
        for (entry, steps) in cast {
            for (step, role) in steps.iter().rev().filter(|(_, role)| *role != Role::Cancelled) {
                let put = match &step.kind {
                    StepKind::Put(put) => put,
                    StepKind::Move { .. } | StepKind::Nothing => {
                        open.clear();
                        continue;
                    }
                };
                let (key, id) = ((entry.root, &put.at), entry.step_id(step));
                let newest = open.remove(&key);
                if *role != Role::Taken || put.is_in_place || !is_whole(&put.before) || !is_whole(&put.after)
                {
                    continue;
                }
                match newest
                    .as_ref()
                    .and_then(|newest| runs.joined.get_mut(newest))
                    .filter(|(run, _)| run.before == put.after)
                {
                    Some((run, others)) => {
                        run.before.clone_from(&put.before);
                        others.push(id.clone());
                        runs.absorbed.insert(id);
                        open.extend(newest.map(|newest| (key, newest)));
                    }
                    None => {
                        runs.joined.insert(id.clone(), (put.clone(), Vec::new()));
                        open.insert(key, id);
                    }
                }
            }
        }
        runs
    }
}
