//! Reads and locates the values in an argument's memory.

use clforge_catalog::Numeric;
use clforge_catalog::image::{Layout, Shape};
use clforge_check::values::unpack_canonical;

/// An argument that the kernel may write.
#[derive(Clone, Debug)]
pub struct View {
    /// The index of the argument.
    pub index: usize,
    /// The type of its elements. For an image, that is its storage type.
    pub ty: Numeric,
    /// The layout, if it is an image.
    pub layout: Option<Layout>,
    /// Whether the argument has no initial contents.
    pub is_unset: bool,
}

impl View {
    /// The view of an image argument.
    pub fn image(index: usize, layout: Layout, is_unset: bool) -> Self {
        Self {
            index,
            ty: layout.format.channel_type.storage().into(),
            layout: Some(layout),
            is_unset,
        }
    }

    /// The values in the argument's memory, with no padding, and with all NaNs made the same.
    pub fn values(&self, memory: &[u8]) -> Vec<u64> {
        let Some(layout) = &self.layout else { return unpack_canonical(self.ty, memory) };
        let pixels = layout.offsets().flat_map(|at| &memory[at..][..layout.format.size()]);
        unpack_canonical(self.ty, &pixels.copied().collect::<Vec<_>>())
    }

    /// The number of values in a pixel or an element.
    pub fn lanes(&self) -> usize {
        self.layout.map_or(self.ty.width.lanes(), |layout| layout.format.size() / self.ty.size())
    }

    /// The index of the pixel that holds a value, or for a buffer of its scalar slot, counting padding.
    pub fn unit(&self, value: usize) -> usize {
        let element = value / self.lanes();
        if self.layout.is_some() {
            element
        } else {
            element * self.ty.width.slots() + value % self.lanes()
        }
    }

    /// Describes a value's position, as in "lane 1 of element 5".
    pub fn place(&self, value: usize) -> String {
        let (element, lane) = (value / self.lanes(), value % self.lanes());
        let Some(layout) = &self.layout else {
            return if self.lanes() > 1 {
                format!("lane {lane} of element {element}")
            } else {
                format!("element {element}")
            };
        };
        let mut places = layout
            .each_level()
            .enumerate()
            .flat_map(|(index, level)| level.places().map(move |at| (index, at)));
        let (level, [x, y, z, _]) = places.nth(element).unwrap_or_default();
        let slice = if layout.depth * layout.layers > 1 { format!(", {z}") } else { String::new() };
        let level = if layout.levels > 1 { format!(" of level {level}") } else { String::new() };
        format!("channel {lane} of pixel ({x}, {y}{slice}){level}")
    }
}

/// The axes of a level's extent that a shape has.
pub fn axes(shape: Shape) -> impl Iterator<Item = usize> {
    (0..shape.dimensions()).chain(shape.is_array().then_some(2))
}
