//! Choosing a kernel at run time.

use std::sync::OnceLock;

use super::dice::DiceFormat;
use super::lockstep::Lanes;
use super::portable::{self, Portable};
#[cfg(target_arch = "x86_64")]
use super::{avx2::Avx2, avx512::Avx512, vector, vector::Vector};
use crate::base::error::{Error, Result};
use crate::base::words::{listed, suggest};
use crate::model::table::Table;

const VARIABLE: &str = "BOARDSWEEP_KERNEL";

/// Holding a value proves that this CPU can run it.
#[derive(Clone, Copy, Debug)]
pub enum Kernel {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
}

impl Kernel {
    /// Best first.
    pub const NAMES: [&str; 3] = ["avx512", "avx2", portable::NAME];

    pub fn named(name: &str) -> Option<Self> {
        match name {
            portable::NAME => Some(Self::Portable),
            #[cfg(target_arch = "x86_64")]
            "avx2" => Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            "avx512" => Avx512::detect().map(Self::Avx512),
            _ => None,
        }
    }

    /// Those that this CPU has, best first.
    pub fn usable() -> impl Iterator<Item = Self> {
        Self::NAMES.into_iter().filter_map(Self::named)
    }

    /// What [`Self::choose`] gave when first asked. That reports a wrong name; this one serves code
    /// whose results are the same on any kernel.
    pub fn current() -> Self {
        static CURRENT: OnceLock<Kernel> = OnceLock::new();
        *CURRENT.get_or_init(|| Self::choose().unwrap_or(Self::Portable))
    }

    /// Runs `work`, compiled for this kernel's instructions if it is inlined.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        match self {
            Self::Portable => work(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(cpu) => cpu.run(work),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(cpu) => cpu.run(work),
        }
    }

    /// The one that `BOARDSWEEP_KERNEL` names, or else the best that the CPU has.
    pub fn choose() -> Result<Self> {
        let forced =
            std::env::var_os(VARIABLE).unwrap_or_default().to_string_lossy().trim().to_lowercase();
        let name = forced.replace('-', "");
        if name.is_empty() {
            return Ok(Self::usable().next().unwrap_or(Self::Portable));
        }
        if !Self::NAMES.contains(&name.as_str()) {
            return Err(Error::input(format!("{VARIABLE} cannot be {forced:?}"))
                .hint(suggest(&name, &Self::NAMES)));
        }
        Self::named(&name).ok_or_else(|| {
            let usable: Vec<&str> =
                Self::NAMES.into_iter().filter(|name| Self::named(name).is_some()).collect();
            Error::input(format!("{VARIABLE} asks for {name}, which this CPU lacks"))
                .hint(format!("unset it, or use {}", listed(&usable, "or")))
        })
    }

    /// Roughly, on one core, for a table that runs in lockstep.
    pub fn nanoseconds_a_roll(self, table: &Table) -> f64 {
        match self.vector_lanes(table, &DiceFormat::of(table)).map(|lanes| lanes.name()) {
            Some("avx512") => 0.05,
            Some(_) => 0.17,
            None => 0.6,
        }
    }

    pub(super) fn lanes(self, table: &Table, format: &DiceFormat) -> Box<dyn Lanes> {
        self.vector_lanes(table, format).unwrap_or_else(|| Box::new(Portable::new(table, format)))
    }

    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    fn vector_lanes(self, table: &Table, format: &DiceFormat) -> Option<Box<dyn Lanes>> {
        match self {
            Self::Portable => None,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(cpu) => vector::lanes(cpu, table, format),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(cpu) => vector::lanes(cpu, table, format),
        }
    }
}
