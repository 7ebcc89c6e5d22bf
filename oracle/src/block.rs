//! Where Intel's block accesses and the extended copies find each element.

/// The index in a buffer of element `row` of the vector that the work-item in `lane` reads or writes.
pub fn buffer_index(lane: usize, row: usize, max_sub_group_size: usize) -> usize {
    lane + row * max_sub_group_size
}

/// An image as block accesses see it: rows of bytes, with no padding.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Rows {
    pub bytes: i64,
    pub count: i64,
}

impl Rows {
    /// The offset of the byte at a column and a row, if that is inside the image. A write elsewhere is ignored.
    pub fn offset(self, x: i64, y: i64) -> Option<usize> {
        ((0..self.bytes).contains(&x) && (0..self.count).contains(&y))
            .then(|| (y * self.bytes + x) as usize)
    }

    /// The offset of the byte that a read gives, if pixels have four bytes. Outside the image it is of the nearest pixel.
    pub fn clamped_offset(self, x: i64, y: i64) -> usize {
        let pixel = x.div_euclid(4).clamp(0, self.bytes / 4 - 1);
        (y.clamp(0, self.count - 1) * self.bytes + 4 * pixel + x.rem_euclid(4)) as usize
    }
}

/// One side of an extended copy. Each field counts elements.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Strides {
    pub offset: usize,
    pub line: usize,
    pub plane: usize,
}

impl Strides {
    /// The index of each element of a box of so many elements, lines and planes, in one order for both sides.
    pub fn indices(self, [elements, lines, planes]: [usize; 3]) -> impl Iterator<Item = usize> {
        (0..elements * lines * planes).map(move |n| {
            self.offset
                + n % elements
                + n / elements % lines * self.line
                + n / elements / lines * self.plane
        })
    }
}
