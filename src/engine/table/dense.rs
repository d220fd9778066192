//! Dense vector operations, written so that they vectorise and give the same bits on every CPU.

/// The number of floats that are processed together.
pub const LANES: usize = 8;

#[inline(always)]
pub fn add_scaled(sums: &mut [f64], weight: f64, terms: &[f64]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += weight * term;
    }
}

#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a_chunks, a_rest) = a.as_chunks::<LANES>();
    let (b_chunks, b_rest) = b[..a.len()].as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        add_products(&mut sums, a, b);
    }
    let [a, b, c, d, e, f, g, h] = sums;
    let total = ((a + e) + (c + g)) + ((b + f) + (d + h));
    total + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

#[inline(always)]
pub fn add_products(sums: &mut [f64; LANES], a: &[f64; LANES], b: &[f64; LANES]) {
    for lane in 0..LANES {
        sums[lane] += a[lane] * b[lane];
    }
}
