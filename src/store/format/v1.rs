//! Decodes job records of format 1. postcard is positional, so never change these types.

use serde::{Deserialize, Serialize};

use crate::engine::distribution::Statistics;
use crate::engine::tally::Tally;
use crate::experiment::outputs::ExtraOutputs;
use crate::job::record::{Coverage, ExactResults, Note, Record, SimulatedResults};
use crate::model::simulation::JobId;

/// Every record in this format was computed by version 1 of both the solver and the simulation.
const VERSION: u32 = 1;

/// Each built-in experiment with the hash of its text in format 1, which stored no name for it.
pub const BUILT_IN_TEXTS: [(&str, &str); 8] = [
    ("board-size", "83283deed7edba80"),
    ("convergence", "d9eb468a4d861c64"),
    ("house-rules", "5399ee4ff0162378"),
    ("king", "ad5410f55da9bd73"),
    ("layouts", "8a86479638aa2002"),
    ("players", "5d1a0c48b6d95937"),
    ("snake-density", "53581ef1d7de056d"),
    ("trillion", "f055e61a50d58768"),
];

#[derive(Deserialize)]
struct HeadV1 {
    job: [u64; 2],
    over: Vec<u64>,
    listing: bool,
}

#[derive(Deserialize)]
struct RecordV1 {
    head: HeadV1,
    is_endless: bool,
    note: Option<String>,
    statistics: StatisticsV1,
    tally: TallyV1,
    p_seen: Vec<Option<f64>>,
    p_over: Vec<Option<f64>>,
    over_note: Option<String>,
    listing: Vec<(u64, f64)>,
}

/// Format 2 also uses this type, as a section.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct StatisticsV1 {
    p_finish: Option<f64>,
    mean: Option<f64>,
    sd: Option<f64>,
    skewness: Option<f64>,
    min: Option<u64>,
    p_min: Option<f64>,
    mode: Option<f64>,
    quantiles: [Option<f64>; 5],
    mean_turns: Option<f64>,
    p_win: Option<Vec<f64>>,
}

/// Format 2 also uses this type, as a section.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct TallyV1 {
    lengths: Vec<(u64, u64)>,
    unfinished: u64,
    wins: Vec<u64>,
}

/// Implements `From` in both directions between a live type and its frozen copy. It fails to
/// compile if the live type gains a field, which then needs its own section.
macro_rules! twins {
    ($live:ident, $frozen:ident: $($field:ident),*) => {
        impl From<$frozen> for $live {
            fn from(stored: $frozen) -> Self {
                Self { $($field: stored.$field),* }
            }
        }

        impl From<$live> for $frozen {
            fn from(live: $live) -> Self {
                Self { $($field: live.$field),* }
            }
        }
    };
}

twins!(Statistics, StatisticsV1: p_finish, mean, sd, skewness, min, p_min, mode, quantiles, mean_turns, p_win);

/// Drops the ends, the counters and the scores, which a record stores elsewhere.
impl From<Tally> for TallyV1 {
    fn from(Tally { lengths, unfinished, wins, .. }: Tally) -> Self {
        Self { lengths, unfinished, wins }
    }
}

impl From<TallyV1> for Tally {
    fn from(TallyV1 { lengths, unfinished, wins }: TallyV1) -> Self {
        Self { lengths, unfinished, wins, ..Self::default() }
    }
}

pub(super) fn decode_header(bytes: &[u8]) -> postcard::Result<(JobId, Coverage)> {
    let HeadV1 { job, over, listing } = postcard::from_bytes(bytes)?;
    let extras = ExtraOutputs { thresholds: over, full_pmf: listing, on_demand: Vec::new() };
    Ok((
        JobId(job),
        Coverage {
            exact_version: VERSION,
            simulation_version: VERSION,
            max_states: u64::MAX,
            extras,
        },
    ))
}

pub(super) fn decode(bytes: &[u8]) -> postcard::Result<Record> {
    let stored: RecordV1 = postcard::from_bytes(bytes)?;
    Ok(Record {
        exceeded_budget: None,
        job: JobId(stored.head.job),
        exact_version: VERSION,
        extras: ExtraOutputs {
            thresholds: stored.head.over,
            full_pmf: stored.head.listing,
            on_demand: Vec::new(),
        },
        exact: ExactResults {
            scores: Vec::new(),
            is_endless: stored.is_endless,
            notes: notes(stored.note.as_deref(), stored.over_note.as_deref()),
            statistics: stored.statistics.into(),
            observed_pmf: stored.p_seen,
            p_over: stored.p_over,
            pmf: stored.listing,
            named_values: Vec::new(),
        },
        simulated: SimulatedResults {
            version: VERSION,
            tally: stored.tally.into(),
            named_values: Vec::new(),
        },
    })
}

/// Parses the notes, which format 1 stored as sentences. The note on unfinished games is dropped,
/// because it can be derived from the tally.
fn notes(note: Option<&str>, over_note: Option<&str>) -> Vec<Note> {
    const MISSING: &str = "some exact figures are missing: ";
    let mut notes: Vec<Note> = Vec::new();
    for sentence in note.into_iter().flat_map(|note| note.split("; ")) {
        if let Some(why) = sentence.strip_prefix(MISSING) {
            notes.push(Note::MissingStatistics(why.into()));
        } else if sentence.starts_with("a token can never finish") {
            notes.push(Note::Traps(sentence.into()));
        } else if sentence.starts_with("players who bump") {
            notes.push(Note::Unsolved(sentence.into()));
        }
    }
    if let Some(why) = over_note.and_then(|note| note.strip_prefix(MISSING)) {
        notes.push(Note::MissingProbabilities(why.into()));
    }
    notes
}
