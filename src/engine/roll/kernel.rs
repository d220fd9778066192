//! Run-time selection of the SIMD kernel, from the CPU's features or `BOARDSWEEP_KERNEL`.

use std::sync::OnceLock;

use super::lanes::LaneOps;
#[cfg(target_arch = "aarch64")]
use super::neon::Neon;
use super::portable::{self, Portable};
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use super::vector::{Vector, lanes::VectorLanes};
#[cfg(target_arch = "x86_64")]
use super::{avx2::Avx2, avx512::Avx512};
use crate::base::error::{Error, Result};
use crate::base::text::{join_list, suggest};

const ENV_VAR: &str = "BOARDSWEEP_KERNEL";

/// An instruction set. Holding a value proves that this CPU supports it.
#[derive(Clone, Copy, Debug)]
pub enum Kernel {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(Neon),
}

impl Kernel {
    /// All kernel names, fastest first.
    pub const NAMES: [&str; 4] = ["avx512", "avx2", "neon", portable::NAME];

    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            portable::NAME => Some(Self::Portable),
            #[cfg(target_arch = "x86_64")]
            "avx2" => Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            "avx512" => Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "aarch64")]
            "neon" => Neon::detect().map(Self::Neon),
            _ => None,
        }
    }

    /// The kernels that this CPU supports, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::NAMES.into_iter().filter_map(Self::from_name)
    }

    /// The cached result of [`Self::from_env`], or the portable kernel if that fails. This is for
    /// code whose results are the same on any kernel, and which need not report a bad name.
    pub fn current() -> Self {
        static CURRENT: OnceLock<Kernel> = OnceLock::new();
        *CURRENT.get_or_init(|| Self::from_env().unwrap_or(Self::Portable))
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
            #[cfg(target_arch = "aarch64")]
            Self::Neon(cpu) => cpu.run(work),
        }
    }

    /// The kernel that `BOARDSWEEP_KERNEL` names, or else the fastest that the CPU supports.
    pub fn from_env() -> Result<Self> {
        let forced =
            std::env::var_os(ENV_VAR).unwrap_or_default().to_string_lossy().trim().to_lowercase();
        let name = forced.replace('-', "");
        if name.is_empty() {
            return Ok(Self::available().next().unwrap_or(Self::Portable));
        }
        if !Self::NAMES.contains(&name.as_str()) {
            return Err(Error::input(format!("{ENV_VAR} cannot be {forced:?}"))
                .hint(suggest(&name, &Self::NAMES)));
        }
        Self::from_name(&name).ok_or_else(|| {
            let available: Vec<&str> =
                Self::NAMES.into_iter().filter(|name| Self::from_name(name).is_some()).collect();
            Error::input(format!("{ENV_VAR} asks for {name}, which this CPU lacks"))
                .hint(format!("unset it, or use {}", join_list(&available, "or")))
        })
    }

    pub fn lanes(self) -> Box<dyn LaneOps> {
        match self {
            Self::Portable => Box::new(Portable),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(cpu) => Box::new(VectorLanes(cpu)),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(cpu) => Box::new(VectorLanes(cpu)),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(cpu) => Box::new(VectorLanes(cpu)),
        }
    }
}
