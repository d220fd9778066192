//! Encodes data for the page's script as JSON, compressed with zlib and then Base64-encoded. This
//! keeps the page small, and prevents user text from being parsed as markup.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use crate::base::error::{Error, Result};

/// A higher level takes twice the time to save a tenth of the bytes.
const LEVEL: u8 = 3;

pub fn pack(data: &impl Serialize) -> Result<String> {
    let json = serde_json::to_vec(data).map_err(|cause| Error::failed(cause.to_string()))?;
    Ok(BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, LEVEL)))
}
