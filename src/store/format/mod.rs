//! Serialises job records. `v2` is the current format, and `v1` is read-only. Each format has its
//! own frozen types, so that the engines' structs are free to change.

pub mod v1;
mod v2;

use crate::job::record::{Coverage, Record};
use crate::model::simulation::JobId;
pub use v2::{decode_scores, encode, encode_scores};

/// Decodes only the fields that the job index needs.
pub fn decode_header(format: u32, bytes: &[u8]) -> postcard::Result<(JobId, Coverage)> {
    if format == 1 { v1::decode_header(bytes) } else { v2::decode_header(bytes) }
}

pub fn decode(format: u32, bytes: &[u8]) -> postcard::Result<Record> {
    if format == 1 { v1::decode(bytes) } else { v2::decode(bytes) }
}
