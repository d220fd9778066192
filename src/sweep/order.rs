//! Groups tasks into batches, and orders them so that an unfinished sweep covers its grid evenly.

use std::collections::HashSet;

use super::task::{MIN_SPLIT_SECONDS, Task, predicted_seconds, work_item};
use crate::base::forecast::WorkClass;
use crate::experiment::Experiment;
use crate::job::id::ChainId;

const MAX_BATCH_SIZE: usize = 256;

/// A batch starts early enough to finish with the others even if it takes this many times as long
/// as predicted.
const SAFETY_FACTOR: f64 = 4.0;

/// Sorts every cell's first seed before any cell's second. The chain's hash shuffles the cells.
pub fn coverage_key(experiment: &Experiment, task: &Task<'_>) -> (u32, ChainId) {
    let in_grid = || experiment.place_in_cell(task.row.point).seed_position;
    (task.row.variant.added_seed.unwrap_or_else(in_grid), task.job.chain)
}

/// Groups tasks into batches that share a chain, in the order in which they should start.
pub fn batches<'t, 'r>(experiment: &Experiment, tasks: &'t mut [Task<'r>]) -> Vec<&'t [Task<'r>]> {
    tasks.sort_by_cached_key(|task| (task.job.chain, coverage_key(experiment, task).0));
    let mut batches: Vec<&[Task<'r>]> = Vec::new();
    for mut rest in tasks.chunk_by(|a, b| a.job.chain == b.job.chain) {
        while !rest.is_empty() {
            let limit = MIN_SPLIT_SECONDS.max(rest[0].cost.exact_seconds);
            let (mut count, mut seconds) = (1, rest[0].cost.simulation_seconds);
            while count < rest.len().min(MAX_BATCH_SIZE) && seconds < limit {
                seconds += rest[count].cost.simulation_seconds;
                count += 1;
            }
            batches.push(&rest[..count]);
            rest = &rest[count..];
        }
    }
    batches.sort_by_cached_key(|batch| coverage_key(experiment, &batch[0]));
    let seconds: Vec<f64> = batches.iter().map(|batch| predicted_seconds(batch)).collect();
    let order = start_order(&seconds, rayon::current_num_threads());
    // One batch of each class comes first, to calibrate the time estimate early.
    let mut classes: HashSet<WorkClass> = HashSet::new();
    let (firsts, others): (Vec<_>, Vec<_>) = (order.into_iter().map(|index| batches[index]))
        .partition(|batch| classes.insert(work_item(batch).class()));
    [firsts, others].concat()
}

/// Keeps the given order, except that a long batch moves forward to its latest safe start. Towards
/// the end that is longest-first (LPT) scheduling, in which short batches fill the gaps.
fn start_order(seconds: &[f64], threads: usize) -> Vec<usize> {
    let end = seconds.iter().sum::<f64>() / threads as f64;
    let (mut starts, mut now): (Vec<f64>, f64) = (Vec::new(), 0.0);
    for seconds in seconds {
        starts.push(if threads > 1 { now.min(end - SAFETY_FACTOR * seconds) } else { now });
        now += seconds / threads as f64;
    }
    let mut order: Vec<usize> = (0..seconds.len()).collect();
    order.sort_by(|a, b| starts[*a].total_cmp(&starts[*b]));
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_batch_that_would_finish_last_moves_forward() {
        let mut seconds = vec![1.0; 100];
        seconds[99] = 40.0;
        assert_eq!(start_order(&seconds, 2)[..4], [99, 0, 1, 2]);
        assert_eq!(start_order(&seconds, 1), (0..100).collect::<Vec<_>>());
    }
}
