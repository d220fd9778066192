//! Format 2: a job's hash, and a list of tagged sections.
//!
//! Never change what a tag holds: postcard is positional. Anything new gets a new tag, or a name
//! among the figures. A reader skips the tags that it does not know, and takes a section that is
//! absent as empty, so neither needs another format.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::v1::{StatisticsV1, TallyV1};
use crate::base::datum::Datum;
use crate::job::record::{Coverage, ExactHalf, Extras, Note, Record, SimulatedHalf};
use crate::model::simulation::JobId;

/// The version of the exact half, and that of the simulated half.
const VERSIONS: u16 = 1;
/// The rounds of `over`, and whether every length is listed.
const EXTRAS: u16 = 2;
const STATISTICS: u16 = 3;
const TALLY: u16 = 4;
const IS_ENDLESS: u16 = 5;
/// A kind and a text for each note.
const NOTES: u16 = 6;
const P_SEEN: u16 = 7;
const P_OVER: u16 = 8;
const LISTING: u16 = 9;
const EXACT_FIGURES: u16 = 10;
const SIMULATED_FIGURES: u16 = 11;
/// The `max_states` that was too little.
const GAVE_UP_AT: u16 = 12;

#[derive(Serialize, Deserialize)]
struct RecordV2<Section> {
    job: [u64; 2],
    sections: Vec<(u16, Section)>,
}

#[derive(Serialize, Deserialize)]
enum FigureV2 {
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
        let max_states = self.get::<Option<u64>>(GAVE_UP_AT)?.unwrap_or(u64::MAX);
        Ok(Coverage {
            exact_version,
            simulation_version,
            max_states,
            extras: Extras { over, listing },
        })
    }
}

pub fn encode(record: &Record) -> postcard::Result<Vec<u8>> {
    let Record { job, exact_version, gave_up_at, extras, exact, simulated } = record;
    let mut stored = RecordV2 { job: job.0, sections: Vec::new() };
    stored.put(VERSIONS, &(exact_version, simulated.version))?;
    stored.put(EXTRAS, &(&extras.over, extras.listing))?;
    stored.put(STATISTICS, &StatisticsV1::from(exact.statistics.clone()))?;
    stored.put(TALLY, &TallyV1::from(simulated.tally.clone()))?;
    stored.put(IS_ENDLESS, &exact.is_endless)?;
    if gave_up_at.is_some() {
        stored.put(GAVE_UP_AT, gave_up_at)?;
    }
    stored.put_list(NOTES, &exact.notes.iter().map(store_note).collect::<Vec<(u16, &str)>>())?;
    stored.put_list(P_SEEN, &exact.p_seen)?;
    stored.put_list(P_OVER, &exact.p_over)?;
    stored.put_list(LISTING, &exact.listing)?;
    stored.put_list(EXACT_FIGURES, &store_figures(&exact.figures))?;
    stored.put_list(SIMULATED_FIGURES, &store_figures(&simulated.figures))?;
    postcard::to_stdvec(&stored)
}

pub(super) fn decode_head(bytes: &[u8]) -> postcard::Result<(JobId, Coverage)> {
    let stored: RecordV2<&[u8]> = postcard::from_bytes(bytes)?;
    Ok((JobId(stored.job), stored.coverage()?))
}

pub(super) fn decode(bytes: &[u8]) -> postcard::Result<Record> {
    let stored: RecordV2<&[u8]> = postcard::from_bytes(bytes)?;
    let Coverage { exact_version, simulation_version, extras, .. } = stored.coverage()?;
    let gave_up_at = stored.get(GAVE_UP_AT)?;
    let exact = ExactHalf {
        is_endless: stored.get(IS_ENDLESS)?,
        notes: stored.get::<Vec<(u16, String)>>(NOTES)?.into_iter().map(load_note).collect(),
        statistics: stored.get::<StatisticsV1>(STATISTICS)?.into(),
        p_seen: stored.get(P_SEEN)?,
        p_over: stored.get(P_OVER)?,
        listing: stored.get(LISTING)?,
        figures: load_figures(stored.get(EXACT_FIGURES)?),
    };
    let simulated = SimulatedHalf {
        version: simulation_version,
        tally: stored.get::<TallyV1>(TALLY)?.into(),
        figures: load_figures(stored.get(SIMULATED_FIGURES)?),
    };
    Ok(Record { job: JobId(stored.job), exact_version, gave_up_at, extras, exact, simulated })
}

fn store_note(note: &Note) -> (u16, &str) {
    match note {
        Note::Other(text) => (0, text),
        Note::Traps(text) => (1, text),
        Note::Unsolved(text) => (2, text),
        Note::MissingStatistics(text) => (3, text),
        Note::MissingChances(text) => (4, text),
        Note::Fault(text) => (5, text),
    }
}

fn load_note((kind, text): (u16, String)) -> Note {
    match kind {
        1 => Note::Traps(text),
        2 => Note::Unsolved(text),
        3 => Note::MissingStatistics(text),
        4 => Note::MissingChances(text),
        5 => Note::Fault(text),
        _ => Note::Other(text),
    }
}

fn store_figures(figures: &[(String, Datum)]) -> Vec<(&str, FigureV2)> {
    let mut stored: Vec<(&str, FigureV2)> = Vec::new();
    for (name, datum) in figures {
        let figure = match datum {
            Datum::Null => FigureV2::Null,
            Datum::Integer(integer) => FigureV2::Integer(*integer),
            Datum::Real(real) => FigureV2::Real(*real),
            Datum::Flag(flag) => FigureV2::Flag(*flag),
            Datum::Text(text) => FigureV2::Text(text.to_string()),
            Datum::List(list) => FigureV2::List(list.to_vec()),
        };
        stored.push((name, figure));
    }
    stored
}

fn load_figures(stored: Vec<(String, FigureV2)>) -> Vec<(String, Datum)> {
    let mut figures: Vec<(String, Datum)> = Vec::new();
    for (name, figure) in stored {
        let datum = match figure {
            FigureV2::Null => Datum::Null,
            FigureV2::Integer(integer) => Datum::Integer(integer),
            FigureV2::Real(real) => Datum::Real(real),
            FigureV2::Flag(flag) => Datum::Flag(flag),
            FigureV2::Text(text) => Datum::Text(text.into()),
            FigureV2::List(list) => Datum::List(list.into()),
        };
        figures.push((name, datum));
    }
    figures
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::tally::Tally;

    #[test]
    fn a_record_keeps_new_figures_and_a_later_releases_section_is_skipped() {
        let record = Record {
            job: JobId([1, u64::MAX]),
            exact_version: 3,
            gave_up_at: Some(9),
            extras: Extras { over: vec![100], listing: true },
            exact: ExactHalf {
                notes: vec![Note::Traps("a".into()), Note::MissingChances("b".into())],
                p_over: vec![None],
                listing: vec![(7, 0.25)],
                figures: vec![("mean_fraction".into(), "9/8".into())],
                ..ExactHalf::default()
            },
            simulated: SimulatedHalf {
                version: 2,
                tally: Tally {
                    lengths: vec![(7, 2)],
                    unfinished: 1,
                    wins: vec![2],
                    ..Tally::default()
                },
                figures: vec![("shares".into(), Datum::List([0.5, 0.5].into()))],
            },
        };
        let mut later: RecordV2<Vec<u8>> = postcard::from_bytes(&encode(&record).unwrap()).unwrap();
        later.sections.insert(2, (999, b"unknown".to_vec()));
        assert_eq!(decode(&postcard::to_stdvec(&later).unwrap()).unwrap(), record);
    }
}
