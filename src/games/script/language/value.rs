//! The run-time values of the language. Lists are immutable and live in the heap, so a value is a
//! small handle that is `Copy`.

/// Every payload is one 64-bit word, so that a value is passed in two CPU registers. Payloads of
/// mixed sizes would be copied through memory, which halves the machine's speed.
#[derive(Clone, Copy, Debug)]
pub enum ScriptValue {
    None,
    Int(i64),
    False,
    True,
    /// An index into the heap's interned strings.
    Str(u64),
    /// A fraction, a large integer or a float, as an index into the heap's numbers.
    Number(u64),
    List(ListSlice),
    /// Alternating keys and values, in ascending key order.
    Map(ListSlice),
}

impl ScriptValue {
    pub fn from_bool(value: bool) -> Self {
        if value { Self::True } else { Self::False }
    }

    /// Whether the value is complete without the heap's lists and numbers.
    #[inline]
    pub fn is_immediate(self) -> bool {
        !matches!(self, Self::Number(_) | Self::List(_) | Self::Map(_))
    }

    pub fn as_bool(self) -> Option<bool> {
        match self {
            Self::False => Some(false),
            Self::True => Some(true),
            _ => None,
        }
    }
}

/// A handle to a list in the heap. From the high bits down, it packs the start index (29 bits), the
/// nesting depth (4), the total entries (15) and the length (16).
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

    /// The number of entries, including those of nested lists.
    pub fn total_entries(self) -> usize {
        (self.0 >> 16 & 0x7fff) as usize
    }

    /// Whether no entry is a list, a map or a large number. Any part of such a list is flat too.
    #[inline]
    pub fn is_flat(self) -> bool {
        self.depth() == 1 && self.total_entries() == self.length()
    }

    pub fn length(self) -> usize {
        (self.0 & 0xffff) as usize
    }
}
