//! Tests the 2D and 3D asynchronous copies. A kernel fills local memory, copies a box in or out, and returns all of the
//! target, so that a byte outside the box must stay as it was.

use clforge_catalog::{Overload, Scalar, Space, Type};
use clforge_oracle::block::Strides;
use clforge_runtime::{Argument, NdRange};

use super::expected::{Expected, Fixed};
use crate::families::test::{Batch, Test};
use crate::inputs::Inputs;
use crate::values::pack;

/// The bytes of each side.
const BYTES: usize = 4096;
const GROUP_SIZE: u64 = 20;
/// The size of an element in each batch.
const ELEMENT_SIZES: [usize; 4] = [1, 3, 8, 13];

pub(super) struct ExtendedCopy {
    pub(super) overload: &'static Overload,
    pub(super) seed: u64,
}

impl ExtendedCopy {
    fn has_planes(&self) -> bool {
        self.overload.name.ends_with("3D3D")
    }
}

impl Test for ExtendedCopy {
    fn name(&self) -> String {
        self.overload.to_string()
    }

    fn kernel(&self, overload: &Overload, builtin: &str) -> String {
        let sizes =
            String::from_iter((1..overload.parameters.len() - 3).map(|at| format!("n[{at}], ")));
        let each = format!("for (size_t i = get_local_id(0); i < {BYTES}; i += {GROUP_SIZE})");
        let copy = |to, from| {
            format!(
                "barrier(CLK_LOCAL_MEM_FENCE); event_t e = {builtin}({to}, n[0], {from}, {sizes}0); wait_group_events(1, &e);"
            )
        };
        let body = match overload.parameters[0] {
            Type::Pointer(to) if to.space == Space::Global => {
                format!("{each} t[i] = in[i]; {}", copy("out", "t"))
            }
            _ => format!(
                "{each} t[i] = {}; {} {each} out[i] = t[i];",
                Argument::UNSET,
                copy("t", "in")
            ),
        };
        format!(
            "(global uchar *out, global const uchar *in, global const ulong *n) {{ local uchar t[{BYTES}]; {body} }}"
        )
    }

    fn batches(&self) -> u64 {
        ELEMENT_SIZES.len() as u64
    }

    fn batch(&self, index: u64) -> Box<dyn Batch + '_> {
        let (size, mut inputs) = (
            ELEMENT_SIZES[index as usize],
            Inputs::new(self.seed, &self.name(), index, Scalar::UChar),
        );
        let extent @ [elements, lines, planes] =
            [2 + inputs.below(6), 2 + inputs.below(3), if self.has_planes() { 3 } else { 1 }];
        // The two sides have other margins, so that no swap of two arguments goes unseen.
        let [to, from] = [1, 4].map(|margin| {
            let line = elements + margin + inputs.below(3);
            Strides { offset: margin + inputs.below(3), line, plane: line * lines + margin }
        });
        let source = Vec::from_iter((0..BYTES).map(|_| inputs.bits()));
        let mut expected = vec![Expected::Bits(Argument::UNSET.into()); BYTES];
        for (to, from) in to.indices(extent).zip(from.indices(extent)) {
            (0..size).for_each(|byte| {
                expected[to * size + byte] = Expected::Bits(source[from * size + byte])
            });
        }
        let rest = match self.has_planes() {
            true => vec![planes, from.line, from.plane, to.line, to.plane],
            false => vec![from.line, to.line],
        };
        let sizes = Vec::from_iter(
            [to.offset, from.offset, size, elements, lines]
                .into_iter()
                .chain(rest)
                .map(|it| it as u64),
        );
        Box::new(Fixed {
            range: NdRange { local: Some([GROUP_SIZE, 1, 1]), ..NdRange::linear(GROUP_SIZE) },
            arguments: vec![
                Argument::Output(BYTES),
                Argument::input(pack(Scalar::UChar.into(), &source)),
                Argument::input(pack(Scalar::ULong.into(), &sizes)),
            ],
            ty: Scalar::UChar.into(),
            copies: true,
            expected,
            describe: Box::new(move |byte| {
                format!("byte {byte} of the target, with the offsets and sizes {sizes:?}")
            }),
        })
    }
}
