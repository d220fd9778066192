//! The values of the language.
//!
//! A list never changes once it is made, so a value is a few bytes that can be copied freely.

/// Whatever a variant holds is one 64-bit word, so that an item travels in two registers. With
/// fields of mixed sizes it is copied through memory, which halves the machine's speed.
#[derive(Clone, Copy, Debug)]
pub enum ScriptValue {
    None,
    Int(i64),
    False,
    True,
    /// An index into the heap's words.
    Str(u64),
    /// Any other number, as an index into the heap's numbers.
    Number(u64),
    List(ListSlice),
    /// Its keys ascending, each followed by its value.
    Map(ListSlice),
}

impl ScriptValue {
    pub fn from_bool(value: bool) -> Self {
        if value { Self::True } else { Self::False }
    }

    pub fn as_bool(self) -> Option<bool> {
        match self {
            Self::False => Some(false),
            Self::True => Some(true),
            _ => None,
        }
    }
}

/// From the top: where it starts (29 bits), its depth (4), its entries (15) and its length (16).
#[derive(Clone, Copy, Debug)]
pub struct ListSlice(u64);

impl ListSlice {
    pub fn new(start: usize, depth: u8, total_entries: usize, length: usize) -> Self {
        debug_assert!(
            start < 1 << 29 && depth < 1 << 4 && total_entries < 1 << 15 && length < 1 << 16
        );
        Self(
            (start as u64) << 35
                | u64::from(depth) << 31
                | (total_entries as u64) << 16
                | length as u64,
        )
    }

    pub fn start(self) -> usize {
        (self.0 >> 35) as usize
    }

    pub fn depth(self) -> u8 {
        (self.0 >> 31 & 0xf) as u8
    }

    /// With those of the lists within it.
    pub fn total_entries(self) -> usize {
        (self.0 >> 16 & 0x7fff) as usize
    }

    pub fn length(self) -> usize {
        (self.0 & 0xffff) as usize
    }
}
