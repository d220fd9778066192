//! A linear map stored as a sequence of in-place updates, `slots[to] += coefficient * slots[from]`.

/// Consecutive updates with the same source and coefficient, as a fair die produces. Stepping a
/// large chain is limited by memory bandwidth, and run-length encoding more than halves its size.
struct EntryRun {
    from: u32,
    count: u32,
    coefficient: f64,
}

#[derive(Default)]
pub struct SparseOperator {
    runs: Vec<EntryRun>,
    targets: Vec<u32>,
}

impl SparseOperator {
    pub fn add(&mut self, from: u32, to: u32, coefficient: f64) {
        // A run reads its source once, so it must end after an update to that source.
        let has_changed = self.targets.last() == Some(&from);
        match self.runs.last_mut() {
            Some(run) if run.from == from && run.coefficient == coefficient && !has_changed => {
                run.count += 1
            }
            _ => self.runs.push(EntryRun { from, count: 1, coefficient }),
        }
        self.targets.push(to);
    }

    pub fn entry_count(&self) -> usize {
        self.targets.len()
    }

    pub fn apply(&self, slots: &mut [f64]) {
        let mut rest = &self.targets[..];
        for run in &self.runs {
            let targets;
            (targets, rest) = rest.split_at(run.count as usize);
            let amount = slots[run.from as usize] * run.coefficient;
            for to in targets {
                slots[*to as usize] += amount;
            }
        }
    }
}
