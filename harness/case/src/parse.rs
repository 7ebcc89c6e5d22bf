//! Reads a case file into a program and its tests.

use std::path::Path;

use clforge_compiler::{Source, read_bytes, source_text, split_build_options};
use clforge_harness::{BuildRequest, Error, PlatformVersion};
use clforge_runtime::NdRange;
use regex::Regex;

use crate::lines::{self, Entry, Malformed, Section};
use crate::tokens::boolean;
use crate::value::{Spec, Value};
use crate::{argument, number};

/// The limit on the total size of a test's buffers and images, as one short line can ask for a large buffer.
const MAX_TEST_BYTES: usize = 4 << 30;

/// The `[config]` section of a case file.
#[derive(Debug, Default)]
pub struct Config {
    pub(crate) version_min: Option<u64>,
    pub(crate) version_max: Option<u64>,
    pub(crate) platform: Option<Regex>,
    pub(crate) device: Option<Regex>,
    pub(crate) extensions: Vec<String>,
    pub(crate) build_options: Vec<String>,
    pub(crate) expect_build_fail: bool,
}

/// What `[config]` can set for all the tests, and each `[test]` for itself.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) kernel: Option<String>,
    pub(crate) range: NdRange,
    pub(crate) expect_fail: bool,
}

/// One `[test]` section of a case file.
#[derive(Debug)]
pub struct Test {
    /// The line at which the section starts.
    pub line: usize,
    /// The test's name.
    pub name: String,
    pub(crate) settings: Settings,
    pub(crate) inputs: Vec<Spec>,
    pub(crate) outputs: Vec<Spec>,
}

/// A case file that has been read.
#[derive(Debug)]
pub struct CaseFile {
    pub(crate) source: Source,
    /// The file's `[config]` section.
    pub config: Config,
    /// The file's `[test]` sections, in order.
    pub tests: Vec<Test>,
}

impl Config {
    /// The OpenCL C version in use: 2.0, as in piglit, unless the file needs another.
    pub(crate) fn version(&self) -> u64 {
        self.version_min.unwrap_or(0).max(20).min(self.version_max.unwrap_or(30))
    }
}

impl CaseFile {
    /// The request to build the file's program.
    pub fn build_request(&self) -> BuildRequest {
        let mut request = BuildRequest::new(self.source.clone(), self.config.build_options.clone());
        request.version = self.config.version();
        if self.config.version_max.is_some_and(|max| max < 30) {
            request.on_platform = PlatformVersion::Same;
        }
        request
    }

    /// Reads and parses a file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        if path.extension().is_some_and(|extension| {
            ["bc", "ll", "spv"].iter().any(|other| extension.eq_ignore_ascii_case(other))
        }) {
            return Err(Error::Input(format!(
                "{} is no case file: name it as the program_binary_file of one",
                path.display()
            )));
        }
        Self::of_text(path, &source_text(&read_bytes(path)?))
    }

    pub(crate) fn of_text(path: &Path, text: &str) -> Result<Self, Error> {
        // Clang ends a line at a lone carriage return too.
        Self::parse(path, &text.replace("\r\n", "\n").replace('\r', "\n")).map_err(
            |Malformed { line, cause }| Error::Input(format!("{}:{line}: {cause}", path.display())),
        )
    }

    fn parse(path: &Path, text: &str) -> Result<Self, Malformed> {
        let mut sources = Vec::new();
        let configuration = if path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("program_test"))
        {
            Some((text, 1))
        } else {
            // A file that is only a configuration may name its program there.
            let is_only_comment = text.trim().starts_with("/*!") && text.trim().ends_with("!*/");
            let names_program = is_only_comment && text.contains("program_");
            sources.extend((!names_program).then(|| Source::new(path, text)));
            lines::embedded(text)?
        };
        let (mut config, mut defaults, mut tests) = (Config::default(), None, Vec::new());
        let (text, first_line) = configuration.unwrap_or(("[config]", 1));
        for section in lines::sections(text, first_line)? {
            let malformed =
                |cause: &str| Err(Malformed { line: section.line, cause: cause.into() });
            // Blank lines make the compiler's line numbers those of this file.
            let program = || "\n".repeat(section.line) + &section.raw;
            match (section.name.as_str(), &defaults) {
                ("config", None) => {
                    defaults = Some(read_config(&section, path, &mut config, &mut sources)?)
                }
                ("config", Some(_)) => return malformed("there is a [config] already"),
                ("test", None) => return malformed("[config] must come before the first [test]"),
                ("test", Some(_)) if config.expect_build_fail => {
                    return malformed("a program that must not build can have no [test]");
                }
                ("test", Some(defaults)) => {
                    tests.push(read_test(&section, path, defaults.clone(), tests.len() + 1)?)
                }
                ("program source", _) => sources.push(Source::new(path, program())),
                ("program binary", _) => sources.push(Source::from_ir(path, program())),
                (name, _) => return malformed(&format!("there is no section [{name}]")),
            }
        }
        let malformed = |cause: String| Err(Malformed { line: first_line, cause });
        match (defaults, <[_; 1]>::try_from(sources)) {
            (None, _) => malformed("[config] is missing".into()),
            (_, Err(sources)) => {
                malformed(format!("a case has one program, and this has {}", sources.len()))
            }
            (_, Ok([source])) => Ok(Self { source, config, tests }),
        }
    }
}

fn each_entry(
    section: &Section,
    mut read: impl FnMut(&str, &str) -> Result<(), String>,
) -> Result<(), Malformed> {
    section.entries.iter().try_for_each(|Entry { line, key, value }| {
        read(key, value)
            .map_err(|cause| Malformed { line: *line, cause: format!("{key}: {cause}") })
    })
}

fn read_config(
    section: &Section,
    path: &Path,
    config: &mut Config,
    sources: &mut Vec<Source>,
) -> Result<Settings, Malformed> {
    let mut defaults = Settings {
        kernel: None,
        range: NdRange { local: Some([1; 3]), ..NdRange::linear(1) },
        expect_fail: false,
    };
    let pattern = |text: &str| Regex::new(text).map(Some).map_err(|error| error.to_string());
    let version = |text: &str| match number::unsigned(text)? {
        version @ (10 | 11 | 12 | 20 | 30) => Ok(Some(version)),
        _ => Err(format!("`{text}` is none of 10, 11, 12, 20, 30")),
    };
    each_entry(section, |key, value| {
        match key {
            "name" => {}
            "clc_version_min" => config.version_min = version(value)?,
            "clc_version_max" => config.version_max = version(value)?,
            "platform_regex" => config.platform = pattern(value)?,
            "device_regex" => config.device = pattern(value)?,
            "require_platform_extensions" | "require_device_extensions" => {
                config.extensions.extend(value.split_whitespace().map(Into::into))
            }
            // Every device has images.
            "need_image_support" => _ = boolean(value)?,
            "build_options" => {
                let words =
                    split_build_options(value.as_bytes()).ok_or("a quotation is not closed")?;
                config.build_options =
                    words.iter().map(|word| word.to_string_lossy().into()).collect();
            }
            "expect_build_fail" => config.expect_build_fail = boolean(value)?,
            "program_source_file" | "program_binary_file" => {
                sources.push(
                    Source::read(&path.with_file_name(value)).map_err(|error| error.to_string())?,
                );
            }
            _ => defaults.set(key, value)?,
        }
        Ok(())
    })?;
    Ok(defaults)
}

fn read_test(
    section: &Section,
    path: &Path,
    settings: Settings,
    number: usize,
) -> Result<Test, Malformed> {
    let mut test = Test {
        line: section.line,
        name: format!("test {number}"),
        settings,
        inputs: Vec::new(),
        outputs: Vec::new(),
    };
    each_entry(section, |key, value| {
        match key {
            "name" => test.name = value.into(),
            "arg_in" | "arg_out" => {
                test.add(argument::parse(value, key == "arg_out", path)?, key == "arg_out")?
            }
            _ => test.settings.set(key, value)?,
        }
        Ok(())
    })?;
    if test.settings.kernel.is_none() {
        return Err(Malformed {
            line: section.line,
            cause: "neither this test nor [config] has a kernel_name".into(),
        });
    }
    if test.settings.expect_fail && test.outputs.is_empty() {
        return Err(Malformed {
            line: section.line,
            cause: "a test that must fail needs an arg_out".into(),
        });
    }
    Ok(test)
}

impl Settings {
    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let given = (!value.eq_ignore_ascii_case("NULL")).then_some(value);
        let sizes = |text: &str| {
            let numbers =
                text.split_whitespace().map(number::unsigned).collect::<Result<Vec<_>, _>>()?;
            <[u64; 3]>::try_from(numbers)
                .map_err(|numbers| format!("expected 3 numbers and found {}", numbers.len()))
        };
        match key {
            "kernel_name" => self.kernel = given.map(Into::into),
            "dimensions" => self.range.dimensions = number::unsigned(value)? as usize,
            "global_size" => self.range.global = sizes(value)?,
            "local_size" => self.range.local = given.map(sizes).transpose()?,
            "global_offset" => {
                self.range.offset = given.map(sizes).transpose()?.unwrap_or_default()
            }
            "expect_test_fail" => self.expect_fail = boolean(value)?,
            _ => return Err("this section has no such key".into()),
        }
        Ok(())
    }
}

impl Test {
    fn add(&mut self, spec: Spec, is_output: bool) -> Result<(), String> {
        let (same, other) = if is_output {
            (&mut self.outputs, &self.inputs)
        } else {
            (&mut self.inputs, &self.outputs)
        };
        let index = spec.index;
        if same.iter().any(|earlier| earlier.index == index) {
            return Err(format!("argument {index} is given twice"));
        }
        match (
            other.iter().find(|other| other.index == index).map(|other| &other.value),
            &spec.value,
        ) {
            (None, _) => {}
            (Some(Value::Buffer(a)), Value::Buffer(b)) if a.size() == b.size() => {}
            (Some(Value::Image(_, a)), Value::Image(_, b)) if a == b => {}
            _ => {
                return Err(format!(
                    "argument {index} is both in and out, so both must be buffers of one size, or like images"
                ));
            }
        }
        same.push(spec);
        let sizes = self.inputs.iter().chain(&self.outputs).map(|spec| match &spec.value {
            Value::Buffer(array) => array.size(),
            Value::Image(_, layout) => layout.size(),
            _ => 0,
        });
        if sizes.sum::<usize>() > MAX_TEST_BYTES {
            return Err(
                "the buffers and images of this test are larger than the limit of 4 GiB".into()
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const GOOD: &str = "/*!\n[config]\nkernel_name: k\nglobal_size: 4 0 0\n\n[test]\nlocal_size: NULL\n\
        arg_in: 0 buffer int3[2] repeat 1 -2\narg_out: 1 buffer float[2] 0x1p0 nan tolerance 2 ulp\n\
        arg_in: 2 image uchar4 1 2 3 4 image_type 2d image_width 1 image_height 1 \\\n\
        image_channel_order RGBA image_channel_data_type UNORM_INT8\n\
        arg_in: 3 sampler normalized_coords 0 addressing_mode clamp filter_mode LINEAR\n!*/";

    fn parse(text: &str) -> Result<CaseFile, Malformed> {
        CaseFile::parse(Path::new("case.cl"), text)
    }

    #[test]
    fn a_test_starts_from_the_configuration() {
        let test = &parse(GOOD).unwrap().tests[0];
        assert_eq!(test.settings.kernel.as_deref(), Some("k"));
        assert_eq!((test.settings.range.global, test.settings.range.local), ([4, 0, 0], None));
        let Value::Buffer(array) = &test.inputs[0].value else { panic!("{test:?}") };
        assert_eq!((array.size(), array.lanes()), (32, [1, 0xffff_fffe].repeat(3)));
    }

    #[test]
    fn a_fault_names_its_line_and_cause() {
        for (from, to, line, cause) in [
            ("global_size: 4 0 0", "global_size: 4", 4, "expected 3 numbers"),
            ("global_size", "globl_size", 4, "globl_size: this section has no such key"),
            ("kernel_name: k", "", 6, "kernel_name"),
            ("[test]", "[tests]", 6, "no section [tests]"),
            ("repeat 1 -2", "1 -2", 8, "expected 6 numbers and found 2"),
            ("repeat 1 -2", "repeat", 8, "expected 6 numbers and found 0"),
            ("int3[2]", "int5[2]", 8, "`int5`"),
            ("int3[2]", "int3[99999999999]", 8, "1 GiB"),
            ("arg_out: 1", "arg_out: 0", 9, "both in and out"),
            ("2 ulp", "2 ulps", 9, "`ulps` does not belong"),
            ("UNORM_INT8", "FLOAT", 10, "takes 16 bytes"),
            ("arg_in: 3", "arg_in: 2", 12, "given twice"),
        ] {
            let error = parse(&GOOD.replace(from, to)).unwrap_err();
            assert!(error.line == line && error.cause.contains(cause), "{to}: {error:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn what_is_written_reads_back_however_it_is_saved(
            values in prop::collection::vec(any::<i32>(), 1..20),
            global: [u32; 3],
            blank in "[ \t]{1,3}",
            comment in "( ?#[a-zé:π]{0,5})?",
            end in "\n|\r\n|\r",
        ) {
            let numbers = Vec::from_iter(values.iter().map(i32::to_string)).join(&format!("{blank}\\{end}{blank}"));
            let [x, y, z] = global;
            let lines = [
                "[config]".into(),
                format!("kernel_name:{blank}k"),
                format!("global_size:{x}{blank}{y:#x}{blank}{z}{blank}"),
                format!("{blank}[test]"),
                format!("arg_in:{blank}0 buffer int[{}] {numbers}", values.len()),
            ];
            let text = format!("/*!{end}{}!*/", lines.map(|line| line + &comment + &end).concat());
            let test = &CaseFile::of_text(Path::new("case.cl"), &text).unwrap().tests[0];
            let Value::Buffer(array) = &test.inputs[0].value else { panic!("{test:?}") };
            prop_assert_eq!(array.lanes(), Vec::from_iter(values.iter().map(|&value| u64::from(value as u32))));
            prop_assert_eq!((test.line, test.settings.range.global), (5, global.map(u64::from)));
        }

        #[test]
        fn damage_gives_a_case_or_a_line_of_the_file(at in 0..GOOD.len(), cut in 0..12_usize, inserted in r"[-\[\]:#\\\n 0-9xé]{0,6}") {
            let text = format!("{}{inserted}{}", &GOOD[..at], &GOOD[(at + cut).min(GOOD.len())..]);
            match parse(&text) {
                Ok(case) => prop_assert!(case.tests.len() <= 1),
                Err(error) => prop_assert!((1..=text.lines().count()).contains(&error.line) && !error.cause.is_empty()),
            }
        }
    }
}
