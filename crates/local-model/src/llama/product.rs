//! The product of two matrices, by the gemm library.

use gemm::Parallelism;

/// `left` times `right`, where `left` has rows of `inner` values and `right` has `inner` rows.
pub fn product(left: &[f32], right: &[f32], inner: usize) -> Vec<f32> {
    multiply(left, right, inner, (right.len() / inner, 1))
}

/// Each row of `left` times each row of `right`. The rows of both have `inner` values.
pub fn product_by_rows(left: &[f32], right: &[f32], inner: usize) -> Vec<f32> {
    multiply(left, right, inner, (1, inner))
}

#[allow(unsafe_code, reason = "gemm takes pointers")]
fn multiply(
    left: &[f32],
    right: &[f32],
    inner: usize,
    (right_row_step, right_column_step): (usize, usize),
) -> Vec<f32> {
    let (rows, columns) = (left.len() / inner, right.len() / inner);
    let mut result = vec![0.0; rows * columns];
    let threads = rayon::current_num_threads();
    let parallelism = if threads > 1 { Parallelism::Rayon(threads) } else { Parallelism::None };
    // SAFETY: the sizes come from the slices' lengths, and both callers' steps stay within `inner * columns` values.
    unsafe {
        gemm::gemm(
            rows,
            columns,
            inner,
            result.as_mut_ptr(),
            1,
            columns as isize,
            false,
            left.as_ptr(),
            1,
            inner as isize,
            right.as_ptr(),
            right_column_step as isize,
            right_row_step as isize,
            0.0,
            1.0,
            false,
            false,
            false,
            parallelism,
        );
    }
    result
}
