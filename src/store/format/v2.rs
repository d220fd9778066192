//! Encodes and decodes job records of format 2: a job's hash and a list of tagged sections.
//!
//! postcard is positional, so never change a tag's type. Add new data as a new tag or a named
//! value. Readers skip unknown tags and treat absent sections as empty, so the format can stay.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::v1::{StatisticsV1, TallyV1};
use crate::base::datum::Datum;
use crate::engine::tally::Tally;
use crate::experiment::outputs::ExtraOutputs;
use crate::job::record::{Coverage, ExactResults, Note, Record, SimulatedResults};
use crate::model::simulation::{FinalScore, JobId};

/// The version of the exact results, and that of the simulated results.
const VERSIONS: u16 = 1;
/// The `over` thresholds, and whether the full probability mass function is stored.
const EXTRAS: u16 = 2;
const STATISTICS: u16 = 3;
const TALLY: u16 = 4;
const IS_ENDLESS: u16 = 5;
/// A kind code and a string for each note.
const NOTES: u16 = 6;
const OBSERVED_PMF: u16 = 7;
const P_OVER: u16 = 8;
const PMF: u16 = 9;
const EXACT_VALUES: u16 = 10;
const SIMULATED_VALUES: u16 = 11;
/// The `max_states` budget that was exceeded.
const EXCEEDED_BUDGET: u16 = 12;
/// Each score with its probability, and each with its number of simulated games.
const EXACT_SCORES: u16 = 13;
const SIMULATED_SCORES: u16 = 14;
/// The names of the columns that were computed on demand.
const ON_DEMAND: u16 = 15;

#[derive(Serialize, Deserialize)]
struct RecordV2<Section> {
    job: [u64; 2],
    sections: Vec<(u16, Section)>,
}

#[derive(Serialize, Deserialize)]
enum DatumV2 {
    Null,
    Integer(i64),
    Real(f64),
    Flag(bool),
    Text(String),
    List(Vec<f64>),
}

impl RecordV2<Vec<u8>> {
    fn put(&mut self, tag: u16, value: &impl Serialize) -> postcard::Result<()> {
        self.sections.push((tag, postcard::to_stdvec(value)?));
        Ok(())
    }

    fn put_list(&mut self, tag: u16, items: &[impl Serialize]) -> postcard::Result<()> {
        if items.is_empty() { Ok(()) } else { self.put(tag, &items) }
    }
}

impl RecordV2<&[u8]> {
    fn get<T: DeserializeOwned + Default>(&self, tag: u16) -> postcard::Result<T> {
        match self.sections.iter().find(|(found, _)| *found == tag) {
            Some((_, bytes)) => postcard::from_bytes(bytes),
            None => Ok(T::default()),
        }
    }

    fn coverage(&self) -> postcard::Result<Coverage> {
        let (exact_version, simulation_version) = self.get(VERSIONS)?;
        let (over, listing) = self.get(EXTRAS)?;
        let max_states = self.get::<Option<u64>>(EXCEEDED_BUDGET)?.unwrap_or(u64::MAX);
        let on_demand =
            self.get::<Vec<String>>(ON_DEMAND)?.iter().filter_map(|it| it.parse().ok()).collect();
        Ok(Coverage {
            exact_version,
            simulation_version,
            max_states,
            extras: ExtraOutputs { thresholds: over, full_pmf: listing, on_demand },
        })
    }
}

pub fn encode(record: &Record) -> postcard::Result<Vec<u8>> {
    let Record { job, exact_version, exceeded_budget: gave_up_at, extras, exact, simulated } =
        record;
    let mut stored = RecordV2 { job: job.0, sections: Vec::new() };
    stored.put(VERSIONS, &(exact_version, simulated.version))?;
    stored.put(EXTRAS, &(&extras.thresholds, extras.full_pmf))?;
    stored.put(STATISTICS, &StatisticsV1::from(exact.statistics.clone()))?;
    stored.put(TALLY, &TallyV1::from(simulated.tally.clone()))?;
    stored.put(IS_ENDLESS, &exact.is_endless)?;
    if gave_up_at.is_some() {
        stored.put(EXCEEDED_BUDGET, gave_up_at)?;
    }
    stored.put_list(NOTES, &exact.notes.iter().map(encode_note).collect::<Vec<(u16, &str)>>())?;
    stored.put_list(OBSERVED_PMF, &exact.observed_pmf)?;
    stored.put_list(P_OVER, &exact.p_over)?;
    stored.put_list(PMF, &exact.pmf)?;
    stored.put_list(EXACT_VALUES, &encode_values(&exact.named_values))?;
    stored.put_list(SIMULATED_VALUES, &encode_values(&simulated.named_values))?;
    stored.put_list(EXACT_SCORES, &encode_scores(exact.scores.iter().copied()))?;
    stored.put_list(SIMULATED_SCORES, &encode_scores(simulated.tally.scores.clone()))?;
    stored
        .put_list(ON_DEMAND, &extras.on_demand.iter().map(<&str>::from).collect::<Vec<&str>>())?;
    postcard::to_stdvec(&stored)
}

pub(super) fn decode_header(bytes: &[u8]) -> postcard::Result<(JobId, Coverage)> {
    let stored: RecordV2<&[u8]> = postcard::from_bytes(bytes)?;
    Ok((JobId(stored.job), stored.coverage()?))
}

pub(super) fn decode(bytes: &[u8]) -> postcard::Result<Record> {
    let stored: RecordV2<&[u8]> = postcard::from_bytes(bytes)?;
    let Coverage { exact_version, simulation_version, extras, .. } = stored.coverage()?;
    let gave_up_at = stored.get(EXCEEDED_BUDGET)?;
    let exact = ExactResults {
        is_endless: stored.get(IS_ENDLESS)?,
        notes: stored.get::<Vec<(u16, String)>>(NOTES)?.into_iter().map(decode_note).collect(),
        statistics: stored.get::<StatisticsV1>(STATISTICS)?.into(),
        observed_pmf: stored.get(OBSERVED_PMF)?,
        p_over: stored.get(P_OVER)?,
        pmf: stored.get(PMF)?,
        scores: decode_scores(stored.get(EXACT_SCORES)?).collect(),
        named_values: decode_values(stored.get(EXACT_VALUES)?),
    };
    let simulated = SimulatedResults {
        version: simulation_version,
        tally: Tally {
            scores: decode_scores(stored.get(SIMULATED_SCORES)?).collect(),
            ..stored.get::<TallyV1>(TALLY)?.into()
        },
        named_values: decode_values(stored.get(SIMULATED_VALUES)?),
    };
    Ok(Record {
        job: JobId(stored.job),
        exact_version,
        exceeded_budget: gave_up_at,
        extras,
        exact,
        simulated,
    })
}

pub fn encode_scores<T>(scores: impl IntoIterator<Item = (FinalScore, T)>) -> Vec<(f64, T)> {
    scores.into_iter().map(|(score, weight)| (score.value(), weight)).collect()
}

pub fn decode_scores<T>(stored: Vec<(f64, T)>) -> impl Iterator<Item = (FinalScore, T)> {
    stored.into_iter().filter_map(|(score, weight)| Some((FinalScore::new(score)?, weight)))
}

fn encode_note(note: &Note) -> (u16, &str) {
    match note {
        Note::Other(text) => (0, text),
        Note::Traps(text) => (1, text),
        Note::Unsolved(text) => (2, text),
        Note::MissingStatistics(text) => (3, text),
        Note::MissingProbabilities(text) => (4, text),
        Note::Infeasible(text) => (5, text),
    }
}

fn decode_note((kind, text): (u16, String)) -> Note {
    match kind {
        1 => Note::Traps(text),
        2 => Note::Unsolved(text),
        3 => Note::MissingStatistics(text),
        4 => Note::MissingProbabilities(text),
        5 => Note::Infeasible(text),
        _ => Note::Other(text),
    }
}

fn encode_values(values: &[(String, Datum)]) -> Vec<(&str, DatumV2)> {
    let mut stored: Vec<(&str, DatumV2)> = Vec::new();
    for (name, datum) in values {
        let encoded = match datum {
            Datum::Null => DatumV2::Null,
            Datum::Integer(integer) => DatumV2::Integer(*integer),
            Datum::Real(real) => DatumV2::Real(*real),
            Datum::Bool(flag) => DatumV2::Flag(*flag),
            Datum::Text(text) => DatumV2::Text(text.to_string()),
            Datum::List(list) => DatumV2::List(list.to_vec()),
        };
        stored.push((name, encoded));
    }
    stored
}

fn decode_values(stored: Vec<(String, DatumV2)>) -> Vec<(String, Datum)> {
    let mut values: Vec<(String, Datum)> = Vec::new();
    for (name, encoded) in stored {
        let datum = match encoded {
            DatumV2::Null => Datum::Null,
            DatumV2::Integer(integer) => Datum::Integer(integer),
            DatumV2::Real(real) => Datum::Real(real),
            DatumV2::Flag(flag) => Datum::Bool(flag),
            DatumV2::Text(text) => Datum::Text(text.into()),
            DatumV2::List(list) => Datum::List(list.into()),
        };
        values.push((name, datum));
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::game::OnDemand;

    #[test]
    fn a_record_keeps_new_statistics_and_a_later_releases_section_is_skipped() {
        let record = Record {
            job: JobId([1, u64::MAX]),
            exact_version: 3,
            exceeded_budget: Some(9),
            extras: ExtraOutputs {
                thresholds: vec![100],
                full_pmf: true,
                on_demand: vec![OnDemand::LeadChanges],
            },
            exact: ExactResults {
                notes: vec![Note::Traps("a".into()), Note::MissingProbabilities("b".into())],
                p_over: vec![None],
                pmf: vec![(7, 0.25)],
                scores: vec![(FinalScore::new(-1.5).unwrap(), 1.0)],
                named_values: vec![("mean_fraction".into(), "9/8".into())],
                ..ExactResults::default()
            },
            simulated: SimulatedResults {
                version: 2,
                tally: Tally {
                    lengths: vec![(7, 2)],
                    unfinished: 1,
                    wins: vec![2],
                    scores: [(FinalScore::new(-1.5).unwrap(), 2)].into(),
                    ..Tally::default()
                },
                named_values: vec![("shares".into(), Datum::List([0.5, 0.5].into()))],
            },
        };
        let mut later: RecordV2<Vec<u8>> = postcard::from_bytes(&encode(&record).unwrap()).unwrap();
        later.sections.insert(2, (999, b"unknown".to_vec()));
        assert_eq!(decode(&postcard::to_stdvec(&later).unwrap()).unwrap(), record);
    }
}
