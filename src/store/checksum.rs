//! A checksum of a whole Parquet file, stored in its own metadata so that it remains standard
//! Parquet. The checksum is the XXH3-64 hash of the file with the checksum's digits set to zeros.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use xxhash_rust::xxh3::Xxh3;

use super::layout::CHECKSUM_KEY;

pub const PLACEHOLDER: &str = "0000000000000000";

/// The bytes between a key and its 16-byte value in Thrift's compact protocol.
const VALUE_HEADER: [u8; 2] = [0x18, PLACEHOLDER.len() as u8];

/// The checksum is the last metadata entry, followed only by a few bytes per column, so it is
/// enough to search the end of the file.
const SEARCHED_BYTES: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChecksumStatus {
    Valid,
    Invalid,
    Absent,
}

/// Overwrites the [`PLACEHOLDER`] in a finished file with its checksum.
pub fn seal(mut file: &File) -> io::Result<()> {
    let (offset, _) = find_digits(file)?
        .ok_or_else(|| io::Error::other("the checksum placeholder is missing"))?;
    let digits = hash(file, offset)?;
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(digits.as_bytes())
}

pub fn verify(file: &File) -> io::Result<ChecksumStatus> {
    Ok(match find_digits(file)? {
        None => ChecksumStatus::Absent,
        Some((offset, stored)) if hash(file, offset)?.as_bytes() == stored => ChecksumStatus::Valid,
        Some(_) => ChecksumStatus::Invalid,
    })
}

/// Returns the file offset of the checksum's digits, and the digits.
fn find_digits(mut file: &File) -> io::Result<Option<(u64, Vec<u8>)>> {
    let start = file.metadata()?.len().saturating_sub(SEARCHED_BYTES);
    let mut end: Vec<u8> = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.read_to_end(&mut end)?;
    let marker = [CHECKSUM_KEY.as_bytes(), &VALUE_HEADER].concat();
    let found =
        end.windows(marker.len() + PLACEHOLDER.len()).rposition(|it| it.starts_with(&marker));
    let Some(at) = found.map(|at| at + marker.len()) else { return Ok(None) };
    Ok(Some((start + at as u64, end[at..at + PLACEHOLDER.len()].to_vec())))
}

fn hash(mut file: &File, digits_at: u64) -> io::Result<String> {
    let mut hasher = Xxh3::new();
    file.rewind()?;
    hash_reader(&mut hasher, file.take(digits_at))?;
    hasher.update(PLACEHOLDER.as_bytes());
    file.seek_relative(PLACEHOLDER.len() as i64)?;
    hash_reader(&mut hasher, file)?;
    Ok(format!("{:016x}", hasher.digest()))
}

pub fn hash_reader(hasher: &mut Xxh3, mut bytes: impl Read) -> io::Result<()> {
    let mut buffer: Vec<u8> = vec![0; 1 << 16];
    loop {
        match bytes.read(&mut buffer)? {
            0 => return Ok(()),
            count => hasher.update(&buffer[..count]),
        }
    }
}
