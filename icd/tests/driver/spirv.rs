//! SPIR-V's instructions that OpenCL C has no builtin for. One kernel computes each case, and compares it with the
//! value that the specification gives.

use std::fmt::Write;
use std::fs;

use libtest_mimic::Trial;

use crate::machine::{Machine, output_of, program};
use crate::own::assembled;
use crate::{Skip, trial};

pub fn trials() -> Vec<Trial> {
    vec![
        trial("spirv_instructions_give_their_values", instructions),
        trial("spirv_samples_and_queries_a_depth_image", depth_image),
        trial("spirv_constant_operations_give_their_values", constant_operations),
    ]
}

const START: &str = r#"
OpCapability Addresses
OpCapability Kernel
OpCapability Int8
OpCapability Int16
OpCapability Int64
OpCapability Float16
OpCapability Float64
OpCapability Vector16
OpCapability Groups
OpCapability GenericPointer
%std = OpExtInstImport "OpenCL.std"
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %k "k"
OpDecorate %table Constant
%void = OpTypeVoid
%bool = OpTypeBool
%i8 = OpTypeInt 8 0
%i16 = OpTypeInt 16 0
%i32 = OpTypeInt 32 0
%i64 = OpTypeInt 64 0
%f16 = OpTypeFloat 16
%f32 = OpTypeFloat 32
%f64 = OpTypeFloat 64
%i16x2 = OpTypeVector %i16 2
%i32x2 = OpTypeVector %i32 2
%f32x2 = OpTypeVector %f32 2
%f32x3 = OpTypeVector %f32 3
%f32x8 = OpTypeVector %f32 8
%i8_pair = OpTypeStruct %i8 %i8
%i32_pair = OpTypeStruct %i32 %i32
%i64_pair = OpTypeStruct %i64 %i64
%i16x2_pair = OpTypeStruct %i16x2 %i16x2
%zero = OpConstant %i32 0
%one = OpConstant %i32 1
%two = OpConstant %i32 2
%three = OpConstant %i32 3
%row = OpTypeArray %i32 %three
%rows = OpTypeArray %row %two
%first_row = OpConstantComposite %row %zero %one %zero
%second_row = OpConstantComposite %row %one %two %three
%both_rows = OpConstantComposite %rows %first_row %second_row
%to_rows = OpTypePointer UniformConstant %rows
%to_constant = OpTypePointer UniformConstant %i32
%to_global = OpTypePointer CrossWorkgroup %i32
%to_generic = OpTypePointer Generic %i32
%table = OpVariable %to_rows UniformConstant %both_rows
%signature = OpTypeFunction %void %to_global
"#;

/// Lines of assembly, in which `i32:7` stands for a constant, and the constant that their `%r` must equal.
type Case<'a> = (&'a str, &'a str);

/// An id of one letter is local to its case.
fn check(machine: &Machine, cases: &[Case]) -> Result<(), Skip> {
    let (mut globals, mut body) = (START.to_owned(), String::new());
    let mut constants = 0;
    for (number, (code, expected)) in (1..).zip(cases) {
        let (ty, _) = expected.split_once(':').unwrap();
        let equal = if ty.starts_with('f') { "OpFOrdEqual" } else { "OpIEqual" };
        // The kernel leaves the number of the last case that is wrong.
        let verdict = format!(
            "%right{number} = {equal} %bool %r {expected}; \
             %wrong{number} = OpSelect %i32 %right{number} %wrong{} i32:{number}",
            number - 1
        );
        for line in code.split(';').chain(verdict.split(';')) {
            let words = line.split_whitespace().map(|word| match word.split_once(':') {
                Some((ty, value)) => {
                    constants += 1;
                    writeln!(globals, "%constant{constants} = OpSpecConstant %{ty} {value}")
                        .unwrap();
                    format!("%constant{constants}")
                }
                None if word.len() == 2 && word.starts_with('%') => format!("{word}{number}"),
                None => word.replace("%wrong0", "%zero"),
            });
            let line = Vec::from_iter(words).join(" ");
            let section = if line.contains("OpSpecConstant") { &mut globals } else { &mut body };
            writeln!(section, "{line}").unwrap();
        }
    }
    let text = format!(
        "{globals}%k = OpFunction %void None %signature\n%out = OpFunctionParameter %to_global\n%entry = OpLabel\n\
         {body}OpStore %out %wrong{}\nOpReturn\nOpFunctionEnd\n",
        cases.len()
    );
    fs::write(machine.path("k.spvasm"), text).unwrap();
    let wrong: usize =
        output_of(&mut assembled(machine, &machine.path("k.spvasm"))?).trim().parse().unwrap();
    assert_eq!(wrong.checked_sub(1).map(|index| cases[index]), None);
    Ok(())
}

fn instructions(machine: Machine) -> Result<(), Skip> {
    let pairs = [
        ("OpIAddCarry", "i64", ["0xffffffffffffffff", "3", "2", "1"]),
        ("OpIAddCarry", "i8", ["200", "55", "255", "0"]),
        ("OpISubBorrow", "i32", ["3", "4", "0xffffffff", "1"]),
        ("OpISubBorrow", "i32", ["4", "4", "0", "0"]),
        ("OpUMulExtended", "i64", ["0xffffffffffffffff", "3", "0xfffffffffffffffd", "2"]),
        ("OpUMulExtended", "i8", ["200", "200", "64", "156"]),
        ("OpSMulExtended", "i32", ["0xffffffff", "3", "0xfffffffd", "0xffffffff"]),
    ];
    let members = pairs.iter().flat_map(|(op, ty, [a, b, results @ ..])| {
        results.iter().enumerate().map(move |(index, result)| {
            let pair = format!("%a = {op} %{ty}_pair {ty}:{a} {ty}:{b}");
            (format!("{pair}; %r = OpCompositeExtract %{ty} %a {index}"), format!("{ty}:{result}"))
        })
    });
    let members = Vec::from_iter(members);
    let mut cases =
        Vec::from_iter(members.iter().map(|(code, expected)| (&code[..], &expected[..])));
    cases.extend([
        (
            "%a = OpCompositeConstruct %i16x2 i16:1 i16:0x8000; %b = OpIAddCarry %i16x2_pair %a %a; \
             %c = OpCompositeExtract %i16x2 %b 1; %r = OpBitcast %i32 %c",
            "i32:0x10000",
        ),
        // The operands of the next cases are only known when the kernel runs: the buffer starts with a zero.
        ("%a = OpLoad %i32 %out; %b = OpConvertUToF %f32 %a; %c = OpFSub %f32 %b f32:7.5; %r = OpFRem %f32 %c f32:2", "f32:-1.5"),
        ("%a = OpLoad %i32 %out; %b = OpConvertUToF %f64 %a; %c = OpFSub %f64 %b f64:7.5; %r = OpFMod %f64 %c f64:2", "f64:0.5"),
        ("%a = OpLoad %i32 %out; %b = OpConvertUToF %f16 %a; %c = OpFAdd %f16 %b f16:9; %r = OpFMod %f16 %c f16:-4", "f16:-3"),
        ("%r = OpExtInst %f32 %std fmax_common f32:1 f32:2", "f32:2"),
        ("%r = OpExtInst %f32 %std fmin_common f32:1 f32:2", "f32:1"),
        (
            "%a = OpCompositeConstruct %f32x3 f32:1 f32:2 f32:3; %b = OpCompositeConstruct %f32x8 %a f32:4 %a f32:5; \
             %r = OpDot %f32 %b %b",
            "f32:69",
        ),
        ("%r = OpQuantizeToF16 %f32 f32:2049.5", "f32:2050"),
        ("%a = OpQuantizeToF16 %f32 f32:-0.00001; %r = OpBitcast %i32 %a", "i32:0x80000000"),
        ("%r = OpShiftLeftLogical %i64 i64:3 i8:40", "i64:0x30000000000"),
        ("%r = OpShiftRightArithmetic %i8 i8:0x80 i32:2", "i8:0xe0"),
        ("%r = OpBitCount %i32 i64:0xff000000000f", "i32:12"),
        ("%r = OpSizeOf %i32 %table", "i32:24"),
        ("%r = OpGroupBroadcast %i32 %two i32:6 %zero", "i32:6"),
        ("%r = OpGroupBroadcast %i32 %three i32:6 i64:0", "i32:6"),
        ("%a = OpPtrCastToGeneric %to_generic %out; %b = OpGenericPtrMemSemantics %i32 %a; %r = OpBitwiseAnd %i32 %b i32:0x200", "i32:0x200"),
        ("%a = OpAccessChain %to_constant %table %one %one; OpCopyMemory %out %a; %r = OpLoad %i32 %out", "i32:2"),
    ]);
    check(&machine, &cases)
}

/// The image is three pixels wide, and the first has the depth 40.
fn depth_image(machine: Machine) -> Result<(), Skip> {
    assert_eq!(output_of(&mut assembled(&machine, &program("depth.spvasm"))?), "43\n");
    Ok(())
}

fn constant_operations(machine: Machine) -> Result<(), Skip> {
    let cases = [
        (
            "%a = OpSpecConstantOp %to_constant InBoundsPtrAccessChain %table %zero %one %two; %r = OpLoad %i32 %a",
            "i32:3",
        ),
        (
            "%a = OpSpecConstantOp %to_constant AccessChain %table %one %one; %r = OpLoad %i32 %a",
            "i32:2",
        ),
        ("%r = OpSpecConstantOp %i32 CompositeExtract %both_rows 1 2", "i32:3"),
        (
            "%a = OpSpecConstantOp %i8 ISub i8:1 i8:8; %r = OpSpecConstantOp %i64 SConvert %a",
            "i64:0xfffffffffffffff9",
        ),
        (
            "%a = OpSpecConstantOp %i8 ISub i8:1 i8:8; %r = OpSpecConstantOp %i64 UConvert %a",
            "i64:0xf9",
        ),
        ("%r = OpSpecConstantOp %i16 SMod i16:0xfff9 i16:3", "i16:2"),
        ("%r = OpSpecConstantOp %i16 SRem i16:0xfff9 i16:3", "i16:0xffff"),
        ("%r = OpSpecConstantOp %i32 SDiv i32:0xfffffff9 %three", "i32:0xfffffffe"),
        ("%r = OpSpecConstantOp %i8 ShiftRightArithmetic i8:0x80 %two", "i8:0xe0"),
        ("%r = OpSpecConstantOp %i32 ConvertFToS f32:-7.5", "i32:0xfffffff9"),
        ("%r = OpSpecConstantOp %f16 ConvertSToF i8:0xf9", "f16:-7"),
        ("%r = OpSpecConstantOp %f32 ConvertUToF i64:0x1000001000000001", "f32:0x1.000002p60"),
        (
            "%a = OpSpecConstantOp %f32 FNegate f32:0.1; %r = OpSpecConstantOp %f64 FConvert %a",
            "f64:-0x1.99999ap-4",
        ),
        ("%r = OpSpecConstantOp %f32 FMod f32:-7.5 f32:2", "f32:0.5"),
        ("%r = OpSpecConstantOp %f64 FRem f64:-7.5 f64:2", "f64:-1.5"),
        ("%r = OpSpecConstantOp %f32 QuantizeToF16 f32:2049.5", "f32:2050"),
        (
            "%a = OpSpecConstantOp %bool SLessThan i8:0xff i8:1; %r = OpSpecConstantOp %i32 Select %a %two %three",
            "i32:2",
        ),
        (
            "%a = OpSpecConstantComposite %i32x2 %two %three; %b = OpSpecConstantOp %i32x2 VectorShuffle %a %a 3 0; \
             %c = OpSpecConstantOp %f32x2 ConvertUToF %b; %d = OpSpecConstantOp %f32x2 CompositeInsert f32:10 %c 1; \
             %r = OpDot %f32 %c %d",
            "f32:29",
        ),
    ];
    check(&machine, &cases)
}
