//! Data for the page's script, as JSON that is deflated and then written in Base64. That keeps the
//! page small, and no user's text in it can be taken for markup.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use crate::base::error::{Error, Result};

/// A higher level takes twice the time to save a tenth of the bytes.
const LEVEL: u8 = 3;

pub fn pack(data: &impl Serialize) -> Result<String> {
    let json = serde_json::to_vec(data).map_err(|cause| Error::failed(cause.to_string()))?;
    Ok(BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, LEVEL)))
}
