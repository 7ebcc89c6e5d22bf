//! Makes a test into a launch that can be traced or compared.

use clforge_compiler::Interface;
use clforge_runtime::Argument;
use clforge_trace::{View, Work};

use crate::bind;
use crate::parse::Test;
use crate::value::Value;

impl Test {
    /// The test's launch, with a view of every buffer and of each image that the kernel may write. The test's expected
    /// values are ignored.
    pub fn work(&self, interfaces: &[Interface]) -> Result<Work, String> {
        let name = self.settings.kernel.as_deref().unwrap_or_default();
        let interface = interfaces.iter().find(|each| each.kernel.name == name);
        let interface = interface.ok_or(format!("the program has no kernel `{name}`"))?;
        let (mut arguments, mut views) = (bind::arguments(self, &interface.kernel)?, Vec::new());
        for (index, argument) in arguments.iter_mut().enumerate() {
            let [input, output] = [&self.inputs, &self.outputs]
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
        Ok(Work::new(self.name.clone(), interface, self.settings.range, arguments, views))
    }
}
