//! Maps states to the codes of one to three bytes that the lockstep kernels store for each token.

use crate::model::table::FINISHED;

/// In a sequential encoding, a first byte of at least this value means finished. A pass uses the
/// three low bits to record the turns by which the token had finished.
pub const MIN_FINISHED_BYTE: u8 = 248;

/// The codes of the start and the finish.
#[derive(Clone, Copy, Debug)]
pub struct BoundaryCodes {
    pub planes: usize,
    pub start: [u8; 4],
    /// A token has finished if its first byte is at least this value.
    pub finished: u8,
}

/// A code, and the code that replaces it when locations are compared. A token that is missing a
/// turn has a code of its own, but still occupies its square.
pub type Alias = [[u8; 4]; 2];

/// A two-way map between states and codes. A code's lowest byte is in the first plane.
pub struct StateEncoding {
    pub ends: BoundaryCodes,
    /// The canonical code of each state.
    codes: Vec<u32>,
    /// The state of each code, or [`FINISHED`] if it is unused. Several codes may share a state.
    states: Vec<u32>,
    finish: u32,
}

impl StateEncoding {
    /// `pairs` holds (state, code). The last code listed for a state is canonical, and is the one
    /// that a token has between turns.
    pub fn new(pairs: &[(u32, u32)], start: u32, finish: u32, planes: usize) -> Self {
        let (mut last_state, mut last_code) = (0, finish);
        for &(state, code) in pairs {
            (last_state, last_code) = (last_state.max(state), last_code.max(code));
        }
        let mut codes: Vec<u32> = vec![finish; last_state as usize + 1];
        let mut states: Vec<u32> = vec![FINISHED; last_code as usize + 1];
        for &(state, code) in pairs {
            debug_assert!(states[code as usize] == FINISHED && (code as u8) < (finish as u8));
            codes[state as usize] = code;
            states[code as usize] = state;
        }
        let start = codes[start as usize].to_le_bytes();
        Self {
            ends: BoundaryCodes { planes, start, finished: finish as u8 },
            codes,
            states,
            finish,
        }
    }

    /// Numbers the states consecutively, in as few planes as possible.
    pub fn sequential(states: &[u32], start: u32) -> Self {
        let per_page = u32::from(MIN_FINISHED_BYTE);
        let mut pairs: Vec<(u32, u32)> = Vec::with_capacity(states.len());
        for (rank, &state) in (0..).zip(states) {
            pairs.push((state, ((rank / per_page) << 8) | (rank % per_page)));
        }
        let planes = match states.len().div_ceil(per_page as usize) {
            ..=1 => 1,
            2..=256 => 2,
            _ => 3,
        };
        Self::new(&pairs, start, per_page, planes)
    }

    /// An exclusive upper bound on the codes.
    pub fn code_limit(&self) -> usize {
        self.states.len()
    }

    #[inline]
    pub fn encode(&self, state: u32) -> u32 {
        *self.codes.get(state as usize).unwrap_or(&self.finish)
    }

    #[inline]
    pub fn decode(&self, code: u32) -> u32 {
        *self.states.get(code as usize).unwrap_or(&FINISHED)
    }

    /// Decodes the state of one lane.
    #[inline]
    pub fn read(&self, tokens: &[u8], lane: usize) -> u32 {
        let (mut code, mut offset) = (u32::from(tokens[lane]), lane);
        for plane in 1..self.ends.planes {
            offset += tokens.len() / self.ends.planes;
            code |= u32::from(tokens[offset]) << (8 * plane);
        }
        self.decode(code)
    }

    pub fn write(&self, tokens: &mut [u8], lane: usize, state: u32) {
        let planes = tokens.chunks_exact_mut(tokens.len() / self.ends.planes);
        for (plane, byte) in planes.zip(self.encode(state).to_le_bytes()) {
            plane[lane] = byte;
        }
    }
}
