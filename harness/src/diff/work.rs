//! One launch to compare, from a case file's test or from the command line.

use clforge_catalog::Kernel;
use clforge_compiler::Interface;
use clforge_runtime::{Argument, Launch, NdRange};

use super::values::View;
use crate::case::argument::Value;
use crate::case::bind;
use crate::case::parse::Test;
use crate::case::run::PRINT_BUFFER_BYTES;

/// Every device takes work-groups of this size.
const USUAL_GROUP_SIZE: u64 = 64;

pub(super) struct Work {
    pub(super) name: String,
    pub(super) kernel: Kernel,
    pub(super) range: NdRange,
    pub(super) arguments: Vec<Argument>,
    /// What messages call each argument.
    pub(super) labels: Vec<String>,
    pub(super) views: Vec<View>,
}

pub(super) fn label(interface: &Interface, index: usize) -> String {
    let name = interface.declared[index].name.as_ref().map(|name| format!(" ({name})"));
    format!("argument {index}{}", name.unwrap_or_default())
}

impl Work {
    /// Each runtime would choose its own local size, so one is chosen for all.
    pub(super) fn new(
        name: String,
        interface: &Interface,
        mut range: NdRange,
        arguments: Vec<Argument>,
        views: Vec<View>,
    ) -> Self {
        if range.local.is_none() {
            let usual = NdRange { local: Some([USUAL_GROUP_SIZE, 1, 1]), ..range }.with_even_rows();
            range.local = interface.kernel.required_group_size.or(usual.local);
        }
        for unused in range.dimensions..3 {
            (range.offset[unused], range.global[unused]) = (0, 1);
            range.local.iter_mut().for_each(|local| local[unused] = 1);
        }
        let labels = (0..arguments.len()).map(|index| label(interface, index)).collect();
        Self { name, kernel: interface.kernel.clone(), range, arguments, labels, views }
    }

    /// Every buffer is compared, and each image that the kernel may write. What the test expects plays no part.
    pub(super) fn of_test(test: &Test, interfaces: &[Interface]) -> Result<Self, String> {
        let name = test.settings.kernel.as_deref().unwrap_or_default();
        let interface = interfaces.iter().find(|each| each.kernel.name == name);
        let interface = interface.ok_or(format!("the program has no kernel `{name}`"))?;
        let (mut arguments, mut views) = (bind::arguments(test, &interface.kernel)?, Vec::new());
        for (index, argument) in arguments.iter_mut().enumerate() {
            let [input, output] = [&test.inputs, &test.outputs]
                .map(|specs| specs.iter().find(|spec| spec.index == index));
            match (argument, output.or(input).map(|spec| &spec.value)) {
                (Argument::Buffer { read_back, .. }, Some(Value::Buffer(array))) => {
                    *read_back = true;
                    views.push(View {
                        index,
                        ty: array.ty,
                        layout: None,
                        is_unset: input.is_none(),
                    });
                }
                (Argument::Image { layout, read_back, .. }, _)
                    if *read_back || interface.declared[index].is_writable() =>
                {
                    *read_back = true;
                    views.push(View::image(index, *layout, input.is_none()))
                }
                _ => {}
            }
        }
        Ok(Self::new(test.name.clone(), interface, test.settings.range, arguments, views))
    }

    /// The outputs that have no contents start as this byte. `more` follow the kernel's own arguments.
    pub(super) fn launch(&self, filling: u8, more: Vec<Argument>) -> Launch {
        let mut arguments = self.arguments.clone();
        for view in self.views.iter().filter(|view| view.is_unset) {
            if let Argument::Buffer { bytes, .. } | Argument::Image { pixels: bytes, .. } =
                &mut arguments[view.index]
            {
                bytes.fill(filling);
            }
        }
        arguments.extend(more);
        arguments.extend(self.kernel.prints.then_some(Argument::Printed(PRINT_BUFFER_BYTES)));
        Launch { kernel: self.kernel.name.clone(), range: self.range, arguments }
    }

    pub(super) fn items(&self) -> u64 {
        self.range.global.iter().fold(1, |product, &size| product.saturating_mul(size))
    }

    fn position(&self, item: u64) -> [u64; 3] {
        let [x, y, _] = self.range.global;
        [item % x, item / x % y, item / x / y]
    }

    /// From a linear id.
    pub(super) fn global_id(&self, item: u64) -> Vec<u64> {
        self.position(item)
            .iter()
            .zip(self.range.offset)
            .map(|(at, offset)| at + offset)
            .take(self.range.dimensions)
            .collect()
    }

    /// From a work-item's linear id: that of its group, and its own within the group.
    pub(super) fn group_and_local_id(&self, item: u64) -> [u64; 2] {
        let (at, local) = (self.position(item), self.range.local.unwrap_or([1; 3]));
        (0..3).rfold([0, 0], |[group, id], d| {
            let (global, start) = (self.range.global[d], at[d] / local[d] * local[d]);
            let size = local[d].min(global - start);
            [group * global.div_ceil(local[d]) + at[d] / local[d], id * size + at[d] - start]
        })
    }

    /// The linear ids of a work-item's group.
    pub(super) fn group_of(&self, item: u64) -> impl Iterator<Item = u64> + use<> {
        let (at, local, global) =
            (self.position(item), self.range.local.unwrap_or([1; 3]), self.range.global);
        let span = move |d: usize| {
            at[d] / local[d] * local[d]..global[d].min((at[d] / local[d] + 1) * local[d])
        };
        span(2).flat_map(move |z| {
            span(1).flat_map(move |y| span(0).map(move |x| (z * global[1] + y) * global[0] + x))
        })
    }
}
