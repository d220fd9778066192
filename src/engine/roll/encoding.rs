//! The codes that stand for states in a block's planes.

use crate::model::table::FINISHED;

/// Where states are simply counted, a first byte from here on means that the token has finished.
/// That leaves three bits, in which a pass notes after which of its turns it had.
pub const MIN_FINISHED_BYTE: u8 = 248;

/// How the start and the finish are coded.
#[derive(Clone, Copy, Debug)]
pub struct BoundaryCodes {
    pub planes: usize,
    pub start: [u8; 4],
    /// A token has finished if its first plane is this or more.
    pub finished: u8,
}

/// A code, and the one that it counts as where tokens meet. A token that waits out a turn has a
/// code of its own, but still stands on its square.
pub type Alias = [[u8; 4]; 2];

/// A code's lowest byte is in the first plane.
pub struct StateEncoding {
    pub ends: BoundaryCodes,
    /// By state.
    codes: Vec<u32>,
    /// By code. Several codes may stand for one state, and one that is unused is [`FINISHED`].
    states: Vec<u32>,
    finish: u32,
}

impl StateEncoding {
    /// `pairs` has states with their codes. The last code of a state is the one to rest on.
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

    /// Counts the states, in as few planes as hold them.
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

    /// Every code is below this.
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

    /// The state of one lane.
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
