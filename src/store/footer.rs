//! Copies a Parquet table with one metadata value replaced, without decoding its rows.
//!
//! A file ends with its footer, the footer's length and the magic bytes. Nothing in it points into
//! the footer, so the footer may change its length.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::atomic::{PendingFile, StagedFile};
use super::checksum;
use crate::base::error::{IoContext, Result};

const MAGIC: &[u8; 4] = b"PAR1";

/// In Thrift's compact protocol, the header of a string field that follows the previous field.
const NEXT_STRING_FIELD: u8 = 0x18;

/// The result equals the table that would have been written with `new` in the first place.
pub fn replace_metadata(path: &Path, key: &str, old: &str, new: &str) -> Result<StagedFile> {
    let (table, copy) = (File::open(path).io_context("read", path)?, PendingFile::new(path)?);
    let entries = encode_entry(key, old).and_then(|old| Ok((old, encode_entry(key, new)?)));
    let (old, new) = entries.io_context("write", path)?;
    copy_replacing(&table, copy.file(), &old, &new).io_context("write", path)?;
    checksum::seal(copy.file()).io_context("write", path)?;
    copy.finish()
}

/// Thrift and postcard both write a string as its length in LEB128, followed by its bytes.
fn encode_entry(key: &str, value: &str) -> postcard::Result<Vec<u8>> {
    postcard::to_stdvec(&(NEXT_STRING_FIELD, key, NEXT_STRING_FIELD, value))
}

fn copy_replacing(mut table: &File, mut copy: &File, old: &[u8], new: &[u8]) -> io::Result<()> {
    let mut length = [0; 4];
    table.seek(SeekFrom::End(-8))?;
    table.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length);
    let footer_start = table.seek(SeekFrom::End(-8 - i64::from(length)))?;
    let mut footer: Vec<u8> = vec![0; length as usize];
    table.read_exact(&mut footer)?;

    let found = footer.windows(old.len()).position(|window| window == old);
    let start = found.ok_or_else(|| io::Error::other("its metadata has changed"))?;
    footer.splice(start..start + old.len(), new.iter().copied());
    let length = u32::try_from(footer.len()).map_err(io::Error::other)?;

    table.rewind()?;
    io::copy(&mut table.take(footer_start), &mut copy)?;
    copy.write_all(&[&footer[..], &length.to_le_bytes(), MAGIC].concat())
}
