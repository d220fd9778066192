//! The hash that identifies a job and seeds its random streams. The hashed bytes must never change:
//! see `docs/format.md`.

use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::model::game::GameRules;
use crate::model::simulation::JobId;
use crate::param::settings::Settings;
use crate::param::spec::{Extent, ParamSpec, Role};
use crate::param::value::Value;

/// The start of every hashed string. It is frozen, and is not a version: see [`super::versions`].
const PREFIX: &str = "engines=1;";

/// Hashes the board itself instead of its layout parameters, so the same board gives the same job
/// however it was specified.
pub fn job_id(settings: &Settings, rules: &GameRules) -> JobId {
    let mut bytes = match rules {
        GameRules::Tabular(_) => encode(settings, &[Role::Rule, Role::Seating, Role::Simulation]),
        GameRules::Scripted(_) => encode_common(settings, &[Role::Seating, Role::Simulation]),
    };
    rules.write_identity(&mut bytes);
    hash(&bytes)
}

/// The hash of a job that computes only an approximation of the mean of the job `full`.
pub fn mean_only_id(full: JobId) -> JobId {
    hash(format!("mean of {full}").as_bytes())
}

/// An infeasible job has no board, so its layout parameters are hashed instead.
pub fn infeasible_job_id(settings: &Settings) -> JobId {
    hash(&encode(settings, &[Role::Rule, Role::Seating, Role::Simulation, Role::Layout]))
}

/// Identifies the jobs that have the same table of moves or chain. It is never stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChainId(JobId);

pub fn chain_id(settings: &Settings, rules: &GameRules) -> ChainId {
    let is_one_token = rules.as_tabular().is_some_and(|rules| !rules.has_bumping());
    let roles: &[Role] = if is_one_token { &[Role::Rule] } else { &[Role::Rule, Role::Seating] };
    let mut bytes = encode(settings, roles);
    rules.write_identity(&mut bytes);
    ChainId(hash(&bytes))
}

/// A hash of the layout parameters and the size of a random board. It is never stored.
pub fn layout_hash(settings: &Settings) -> u64 {
    let mut bytes = encode(settings, &[Role::Layout]);
    for extent in [Extent::Side, Extent::Area] {
        bytes.extend(settings.extent(extent).unwrap_or(0).to_le_bytes());
    }
    xxh3_64(&bytes)
}

/// Encodes only the parameters that all games share. A game file hashes its own parameter values,
/// so its hash depends neither on its defaults nor on those of other games.
fn encode_common(settings: &Settings, roles: &[Role]) -> Vec<u8> {
    let (catalog, mut common) = (settings.catalog(), settings.clone());
    for id in catalog.ids().filter(|id| !catalog.owners(*id).is_empty()) {
        common.set(&catalog[id].name, Value::Null);
    }
    [encode(&common, roles), b"file;".to_vec()].concat()
}

/// Omits defaults, so that adding a parameter does not change the hashes of stored jobs. Names are
/// sorted, so that the order of declaration does not matter either.
fn encode(settings: &Settings, roles: &[Role]) -> Vec<u8> {
    let mut non_default: Vec<(&ParamSpec, &Value)> = Vec::new();
    for (spec, value) in settings.iter() {
        if roles.contains(&spec.role) && !value.is_null() && *value != spec.default {
            non_default.push((spec, value));
        }
    }
    non_default.sort_by_key(|(spec, _)| &spec.name);
    // Room for a typical board saves growing the buffer several times.
    let mut text = String::with_capacity(512) + PREFIX;
    for (spec, value) in non_default {
        text.extend([&spec.name, "=", &encode_value(value), ";"]);
    }
    text.into_bytes()
}

fn encode_value(value: &Value) -> String {
    match value {
        Value::Null => unreachable!("null values are left out of the hash"),
        Value::Integer(integer) => integer.to_string(),
        Value::Real(real) => format!("0x{:016x}", real.to_bits()),
        Value::Bool(true) => "true".into(),
        Value::Bool(false) => "false".into(),
        Value::Keyword(word) => word.to_string(),
        Value::Die(die) => {
            let weights: Vec<String> = die.weights().iter().map(u32::to_string).collect();
            format!("[{}]", weights.join(", "))
        }
        Value::Attachment(attachment) => attachment.identity(),
    }
}

fn hash(bytes: &[u8]) -> JobId {
    let hash = xxh3_128(bytes);
    JobId([(hash >> 64) as u64, hash as u64])
}
