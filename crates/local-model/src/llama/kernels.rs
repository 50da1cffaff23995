//! The arithmetic between matrix products, written so that the compiler turns it into vector instructions.

use rayon::prelude::*;

/// Every length given to `dot` is a multiple of this.
const LANES: usize = 32;

/// A bfloat16 as the weights file stores it.
pub type Stored = [u8; 2];

#[inline(always)]
pub fn widen(value: Stored) -> f32 {
    f32::from_bits(u32::from(u16::from_le_bytes(value)) << 16)
}

/// Runs `work` with AVX2 where the processor has it. Only code that is inlined into `work` gains.
#[inline(always)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        return simd.vectorize(work);
    }
    work()
}

#[inline(always)]
pub fn dot<T: Copy>(left: &[T], right: &[f32], convert: impl Fn(T) -> f32) -> f32 {
    let mut sums = [0.0; LANES];
    for (left, right) in left.as_chunks::<LANES>().0.iter().zip(right.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            sums[lane] += convert(left[lane]) * right[lane];
        }
    }
    total(&sums)
}

/// Kept out of line, where its shape cannot spoil how the caller's loop is vectorised.
#[inline(never)]
fn total(sums: &[f32; LANES]) -> f32 {
    let eight: [f32; 8] = std::array::from_fn(|i| (sums[i] + sums[i + 8]) + (sums[i + 16] + sums[i + 24]));
    let four: [f32; 4] = std::array::from_fn(|i| eight[i] + eight[i + 4]);
    (four[0] + four[2]) + (four[1] + four[3])
}

/// The standard `exp` is a library call, which keeps a loop from being vectorised.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest integer in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    // The bounds keep products of the result clear of the slow subnormal range.
    let x = x.clamp(-60.0, 60.0);
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let r = x - (rounded - ROUNDER) * std::f32::consts::LN_2;
    let series = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r / 720.0)))));
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

#[inline(always)]
fn fold_lanes(values: &[f32], start: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let (blocks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for block in blocks {
        for lane in 0..LANES {
            lanes[lane] = combine(lanes[lane], block[lane]);
        }
    }
    lanes.iter().chain(rest).fold(start, |all, &value| combine(all, value))
}

pub fn softmax(scores: &mut [f32]) {
    vectorized(
        #[inline(always)]
        || {
            let highest = fold_lanes(scores, f32::MIN, |a, b| if a > b { a } else { b });
            for score in scores.iter_mut() {
                *score = exp(*score - highest);
            }
            let scale = fold_lanes(scores, 0.0, |a, b| a + b).recip();
            for score in scores.iter_mut() {
                *score *= scale;
            }
        },
    );
}

pub fn rms_norm(rows: &[f32], scales: &[Stored], epsilon: f32) -> Vec<f32> {
    let mut normed = rows.to_vec();
    for row in normed.chunks_mut(scales.len()) {
        let factor = (dot(row, row, |value| value) / row.len() as f32 + epsilon).sqrt().recip();
        for (value, &scale) in row.iter_mut().zip(scales) {
            *value *= factor * widen(scale);
        }
    }
    normed
}

/// Replaces each gate with its SiLU, times the value beside it.
pub fn swiglu(gates: &mut [f32], values: &[f32]) {
    const BLOCK: usize = 16 * 1024;
    gates.par_chunks_mut(BLOCK).zip(values.par_chunks(BLOCK)).for_each(|(gates, values)| {
        vectorized(
            #[inline(always)]
            || {
                for (gate, value) in gates.iter_mut().zip(values) {
                    *gate = *gate / (1.0 + exp(-*gate)) * value;
                }
            },
        );
    });
}

pub fn add(sums: &mut [f32], values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += value;
    }
}
