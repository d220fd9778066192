//! The vector kernel, written once for every instruction set.

use super::dice::{DiceFormat, Generators};
use super::layout::{self, ByteTable, FINISH_PAGE, FINISHED_BYTE, Layout, PAGE};
use super::lockstep::{self, Lanes, TILE_WORDS, Tile, WORD};
use crate::game::table::Table;

/// An instruction set. A value of the type proves that the CPU has it, so the methods are safe.
/// They work on bytes unless their names say otherwise.
pub trait Vector: Copy + Send + Sync + 'static {
    type Bytes: Copy;
    type Mask: Copy;
    const NAME: &'static str;
    /// 32 or 64.
    const WIDTH: usize;

    /// Runs `work`, compiled for this instruction set if it is inlined.
    fn run<R>(self, work: impl FnOnce() -> R) -> R;

    fn load(self, from: &[u8]) -> Self::Bytes;
    fn store(self, to: &mut [u8], bytes: Self::Bytes);
    fn splat(self, byte: u8) -> Self::Bytes;
    fn splat16(self, word: u16) -> Self::Bytes;
    fn add(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn add_saturating(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn sub(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn and(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn or(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn xor(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn multiply_low16(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn multiply_high16(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn add64(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn shift_left64(self, a: Self::Bytes, bits: i32) -> Self::Bytes;
    fn rotate_left64(self, a: Self::Bytes, bits: i32) -> Self::Bytes;

    fn equal(self, a: Self::Bytes, b: Self::Bytes) -> Self::Mask;
    /// Unsigned.
    fn at_most(self, a: Self::Bytes, b: Self::Bytes) -> Self::Mask;
    /// Signed.
    fn greater(self, a: Self::Bytes, b: Self::Bytes) -> Self::Mask;
    /// A mask that only [`Self::select`] and [`Self::bits`] may use.
    fn top_bit(self, a: Self::Bytes) -> Self::Mask;
    fn select(self, mask: Self::Mask, set: Self::Bytes, clear: Self::Bytes) -> Self::Bytes;
    fn increment(self, a: Self::Bytes, mask: Self::Mask) -> Self::Bytes;
    fn bits(self, mask: Self::Mask) -> u64;

    /// Rewrites a table for [`Self::look_up`]. It must be 0 below the first index in use.
    fn prepare(table: ByteTable) -> ByteTable;

    /// An index outside `FROM..TO` gives any byte. Both are multiples of 16, and `TO` is at most
    /// 128, or else 256.
    fn look_up<const FROM: usize, const TO: usize>(
        self,
        table: &ByteTable,
        index: Self::Bytes,
    ) -> Self::Bytes;

    /// Writes the bytes whose bit is set to the front of `out`, and counts them. It may overwrite
    /// up to `WIDTH` bytes.
    fn compress(self, bytes: Self::Bytes, keep: u64, out: &mut [u8]) -> usize;
}

/// `None` if the table has no vector path.
pub fn lanes<V: Vector>(cpu: V, table: &Table, format: &DiceFormat) -> Option<Box<dyn Lanes>> {
    let (layout, steps) = layout::fit(table, format)?;
    match format.per_byte {
        3 => Some(with_layout::<V, 3>(Steps::new(cpu, format, &steps), layout)),
        _ => Some(with_layout::<V, 2>(Steps::new(cpu, format, &steps), layout)),
    }
}

fn with_layout<V: Vector, const TURNS: usize>(
    steps: Steps<V, TURNS>,
    layout: Layout,
) -> Box<dyn Lanes> {
    match layout {
        Layout::Paged { rotation, pages, columns, start } => {
            let [rotation, pages, columns] = [rotation, pages, columns].map(V::prepare);
            Box::new(Kernel { steps, start, board: Paged { rotation, pages, columns } })
        }
        Layout::Dense { land, first, start } => {
            let (land, start) = (V::prepare(land), [start]);
            // Only as many pages of the table are looked up as the board needs.
            match first {
                Some(96..) => Box::new(Kernel { steps, start, board: Dense::<96, 128>(land) }),
                Some(64..) => Box::new(Kernel { steps, start, board: Dense::<64, 128>(land) }),
                Some(32..) => Box::new(Kernel { steps, start, board: Dense::<32, 128>(land) }),
                Some(16..) => Box::new(Kernel { steps, start, board: Dense::<16, 128>(land) }),
                Some(_) => Box::new(Kernel { steps, start, board: Dense::<0, 128>(land) }),
                None => Box::new(Kernel { steps, start, board: Dense::<0, 256>(land) }),
            }
        }
    }
}

/// Turns a byte of dice into steps. One division splits off the last die: the remainder gives that
/// die's step, and the quotient the others'.
#[derive(Clone, Copy)]
struct Steps<V, const TURNS: usize> {
    cpu: V,
    divisor: u16,
    last_byte: u8,
    tables: [ByteTable; TURNS],
}

impl<V: Vector, const TURNS: usize> Steps<V, TURNS> {
    fn new(cpu: V, format: &DiceFormat, steps: &[u8]) -> Self {
        let outcomes = steps.len();
        let table = |turn: usize| {
            let unit = if turn == TURNS - 1 {
                format.copies
            } else {
                outcomes.pow((TURNS - 2 - turn) as u32)
            };
            V::prepare(std::array::from_fn(|index| steps[index / unit % outcomes]))
        };
        Self {
            cpu,
            divisor: (outcomes * format.copies) as u16,
            last_byte: format.last_byte(),
            tables: std::array::from_fn(table),
        }
    }

    #[inline(always)]
    fn of(&self, dice: V::Bytes, reciprocal: V::Bytes) -> [V::Bytes; TURNS] {
        let cpu = self.cpu;
        // There is no byte multiply, so even and odd bytes are divided apart, as 16-bit words.
        let (low, high) = (cpu.splat16(0x00ff), cpu.splat16(0xff00));
        let even = cpu.multiply_high16(cpu.and(dice, low), reciprocal);
        let odd = cpu.multiply_high16(cpu.and(dice, high), reciprocal);
        let quotient = cpu.or(even, cpu.and(odd, high));
        let remainder = cpu.sub(dice, cpu.multiply_low16(quotient, cpu.splat16(self.divisor)));
        let mut steps = [dice; TURNS];
        if TURNS == 3 {
            steps[0] = cpu.look_up::<0, 48>(&self.tables[0], quotient);
            steps[1] = cpu.look_up::<0, 48>(&self.tables[1], quotient);
            steps[TURNS - 1] = cpu.look_up::<0, 16>(&self.tables[TURNS - 1], remainder);
        } else {
            steps[0] = cpu.look_up::<0, 16>(&self.tables[0], quotient);
            steps[1] = cpu.look_up::<0, 64>(&self.tables[1], remainder);
        }
        steps
    }
}

/// A layout, for tokens of `PLANES` bytes.
trait Board<const PLANES: usize>: Copy + Send + Sync + 'static {
    fn turn<V: Vector>(
        &self,
        cpu: V,
        tokens: [V::Bytes; PLANES],
        step: V::Bytes,
    ) -> [V::Bytes; PLANES];
    fn finished<V: Vector>(cpu: V, first_plane: V::Bytes) -> u64;
}

#[derive(Clone, Copy)]
struct Dense<const FROM: usize, const TO: usize>(ByteTable);

impl<const FROM: usize, const TO: usize> Dense<FROM, TO> {
    #[inline(always)]
    fn is_past_end<V: Vector>(cpu: V, position: V::Bytes) -> V::Mask {
        if TO == 128 {
            cpu.top_bit(position)
        } else {
            cpu.equal(position, cpu.splat(FINISHED_BYTE))
        }
    }
}

impl<const FROM: usize, const TO: usize> Board<1> for Dense<FROM, TO> {
    #[inline(always)]
    fn turn<V: Vector>(&self, cpu: V, [token]: [V::Bytes; 1], step: V::Bytes) -> [V::Bytes; 1] {
        let landing = cpu.add_saturating(token, step);
        [cpu.select(
            Self::is_past_end(cpu, landing),
            token,
            cpu.look_up::<FROM, TO>(&self.0, landing),
        )]
    }

    #[inline(always)]
    fn finished<V: Vector>(cpu: V, token: V::Bytes) -> u64 {
        cpu.bits(Self::is_past_end(cpu, token))
    }
}

#[derive(Clone, Copy)]
struct Paged {
    rotation: ByteTable,
    pages: ByteTable,
    columns: ByteTable,
}

impl Board<2> for Paged {
    #[inline(always)]
    fn turn<V: Vector>(
        &self,
        cpu: V,
        [page, column]: [V::Bytes; 2],
        step: V::Bytes,
    ) -> [V::Bytes; 2] {
        let last_column = cpu.splat(PAGE as u8 - 1);
        let sum = cpu.add(column, step);
        let (new_page, new_column) =
            (cpu.increment(page, cpu.greater(sum, last_column)), cpu.and(sum, last_column));
        let slot =
            cpu.and(cpu.add(sum, cpu.look_up::<0, 16>(&self.rotation, new_page)), last_column);
        // If the slot holds this page's jump, its high bits cancel and leave the target's page.
        let to_page =
            cpu.xor(cpu.look_up::<0, PAGE>(&self.pages, slot), cpu.shift_left64(new_page, 4));
        let jumps = cpu.at_most(to_page, cpu.splat(FINISH_PAGE));
        let to_column = cpu.look_up::<0, PAGE>(&self.columns, slot);
        let is_wasted = cpu.equal(new_page, cpu.splat(FINISH_PAGE));
        [
            cpu.select(is_wasted, page, cpu.select(jumps, to_page, new_page)),
            cpu.select(is_wasted, column, cpu.select(jumps, to_column, new_column)),
        ]
    }

    #[inline(always)]
    fn finished<V: Vector>(cpu: V, page: V::Bytes) -> u64 {
        cpu.bits(cpu.equal(page, cpu.splat(FINISH_PAGE)))
    }
}

/// A seat's memory is `PLANES` planes, each with a byte of every token.
struct Kernel<V, B, const TURNS: usize, const PLANES: usize> {
    steps: Steps<V, TURNS>,
    board: B,
    start: [u8; PLANES],
}

impl<V: Vector, B: Board<PLANES>, const TURNS: usize, const PLANES: usize>
    Kernel<V, B, TURNS, PLANES>
{
    /// A turn is one long chain of dependent instructions. So a tile of lanes plays one turn at a
    /// time, which lets the CPU overlap the vectors and keep one turn's tables in registers.
    #[inline(always)]
    fn pass(
        steps: Steps<V, TURNS>,
        board: B,
        tokens: &mut [u8],
        dice: &[u8],
        finished: &mut [u64],
        tile: &mut Tile,
    ) {
        let cpu = steps.cpu;
        let reciprocal = cpu.splat16(65_536u32.div_ceil(steps.divisor.into()) as u16);
        let (dice, tokens) = (dice.as_chunks::<WORD>().0, tokens.as_chunks_mut::<WORD>().0);
        let (first_plane, last_plane) = tokens.split_at_mut(tokens.len() / PLANES);
        for (start, bytes) in (0..).step_by(TILE_WORDS).zip(dice.chunks(TILE_WORDS)) {
            for (word, bytes) in (0..TILE_WORDS).zip(bytes) {
                for lane in lanes_of::<V>() {
                    for (row, step) in
                        tile.0.iter_mut().zip(steps.of(cpu.load(&bytes[lane..]), reciprocal))
                    {
                        cpu.store(&mut row[word][lane..], step);
                    }
                }
            }
            let count = bytes.len();
            let firsts = &mut first_plane[start..][..count];
            let lasts = if PLANES > 1 { &mut last_plane[start..][..count] } else { &mut [] };
            for (turn, row) in tile.0[..TURNS].iter().enumerate() {
                let (row, finished) =
                    (&row[..count], &mut finished[turn * dice.len() + start..][..count]);
                for word in 0..count {
                    let mut bits: u64 = 0;
                    for lane in lanes_of::<V>() {
                        let mut token = [cpu.load(&firsts[word][lane..]); PLANES];
                        if PLANES > 1 {
                            token[PLANES - 1] = cpu.load(&lasts[word][lane..]);
                        }
                        token = board.turn(cpu, token, cpu.load(&row[word][lane..]));
                        bits |= B::finished(cpu, token[0]) << lane;
                        cpu.store(&mut firsts[word][lane..], token[0]);
                        if PLANES > 1 {
                            cpu.store(&mut lasts[word][lane..], token[PLANES - 1]);
                        }
                    }
                    finished[word] = bits;
                }
            }
        }
    }
}

/// The first lane of each vector in a word.
#[inline(always)]
fn lanes_of<V: Vector>() -> impl Iterator<Item = usize> {
    (0..WORD / V::WIDTH).map(|part| part * V::WIDTH)
}

impl<V: Vector, B: Board<PLANES>, const TURNS: usize, const PLANES: usize> Lanes
    for Kernel<V, B, TURNS, PLANES>
{
    fn name(&self) -> &'static str {
        V::NAME
    }

    fn token_bytes(&self) -> usize {
        PLANES
    }

    fn put_on_start(&self, tokens: &mut [u8]) {
        let planes = tokens.chunks_exact_mut(tokens.len() / PLANES);
        planes.zip(self.start).for_each(|(plane, byte)| plane.fill(byte));
    }

    fn fill(&self, generators: &mut Generators, out: &mut [u8], wanted: usize) -> usize {
        fill(self.steps.cpu, self.steps.last_byte, generators, out, wanted)
    }

    fn advance(&self, tokens: &mut [u8], dice: &[u8], finished: &mut [u64], tile: &mut Tile) {
        self.steps.cpu.run(
            #[inline(always)]
            || Self::pass(self.steps, self.board, tokens, dice, finished, tile),
        );
    }

    fn mark_finished(&self, tokens: &[u8], marks: &mut [u64]) {
        let cpu = self.steps.cpu;
        cpu.run(
            #[inline(always)]
            || {
                for (tokens, marks) in tokens.as_chunks::<WORD>().0.iter().zip(marks) {
                    for lane in lanes_of::<V>() {
                        *marks |= B::finished(cpu, cpu.load(&tokens[lane..])) << lane;
                    }
                }
            },
        );
    }

    fn pack(&self, tokens: &mut [u8], dropped: &[u64]) {
        let planes = tokens.chunks_exact_mut(tokens.len() / PLANES);
        planes.for_each(|plane| pack(self.steps.cpu, plane, dropped));
    }

    fn claim(&self, bits: &[u64], claimed: &mut [u64]) -> u64 {
        self.steps.cpu.run(
            #[inline(always)]
            || lockstep::claim(bits, claimed),
        )
    }
}

fn fill<V: Vector>(
    cpu: V,
    last_byte: u8,
    generators: &mut Generators,
    out: &mut [u8],
    wanted: usize,
) -> usize {
    cpu.run(
        #[inline(always)]
        move || {
            let (parts, last_byte) = (WORD / V::WIDTH, cpu.splat(last_byte));
            let mut states = [[last_byte; 4]; 2];
            for (part, state) in states[..parts].iter_mut().enumerate() {
                for (word, bytes) in state.iter_mut().zip(generators.iter()) {
                    *word = cpu.load(&bytes[part * V::WIDTH..]);
                }
            }
            let mut length = 0;
            while length < wanted {
                for state in &mut states[..parts] {
                    let [s0, s1, s2, s3] = *state;
                    let bytes = cpu.add64(cpu.rotate_left64(cpu.add64(s0, s3), 23), s0);
                    let (s2, s3) = (cpu.xor(s2, s0), cpu.xor(s3, s1));
                    let shifted = cpu.shift_left64(s1, 17);
                    *state = [
                        cpu.xor(s0, s3),
                        cpu.xor(s1, s2),
                        cpu.xor(s2, shifted),
                        cpu.rotate_left64(s3, 45),
                    ];
                    length += cpu.compress(
                        bytes,
                        cpu.bits(cpu.at_most(bytes, last_byte)),
                        &mut out[length..],
                    );
                }
            }
            for (part, state) in states[..parts].iter().enumerate() {
                for (word, bytes) in state.iter().zip(generators.iter_mut()) {
                    cpu.store(&mut bytes[part * V::WIDTH..], *word);
                }
            }
            length
        },
    )
}

fn pack<V: Vector>(cpu: V, plane: &mut [u8], dropped: &[u64]) {
    cpu.run(
        #[inline(always)]
        move || {
            let mut length = 0;
            for (word, dropped) in dropped.iter().enumerate() {
                for lane in lanes_of::<V>() {
                    let bytes = cpu.load(&plane[word * WORD + lane..]);
                    length += cpu.compress(bytes, !dropped >> lane, &mut plane[length..]);
                }
            }
        },
    );
}

/// Defines methods of [`Vector`] that are one expression of intrinsics on registers.
macro_rules! register_operations {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        #[allow(unused_unsafe)]
        fn $name(self, $($argument: $type),*) -> $result {
            // SAFETY: `self` proves that the CPU has the instructions, and they touch no memory.
            unsafe { $body }
        }
    )*};
}

pub(super) use register_operations;
