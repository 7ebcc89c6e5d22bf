//! Tests platforms that share a name and devices of OpenCL 1.2 and 2.0, all simulated with Intel's runtime, what is
//! particular to PoCL, and a Vulkan device that lacks a float control.

use std::env;
use std::path::PathBuf;

use clforge_harness::Device;
use libtest_mimic::Trial;
use serde_json::Value;

use crate::support::{CASE, Folder, Ran};
use crate::{Skip, trial};

pub fn trials() -> Vec<Trial> {
    vec![
        trial("platforms::two_with_one_name_are_told_apart", two_with_one_name),
        trial("platforms::a_driver_that_is_installed_twice_is_listed_once", installed_twice),
        trial("platforms::opencl_2_has_what_its_version_requires", opencl_2),
        trial("platforms::opencl_1_skips_what_came_later", opencl_1),
        trial("platforms::a_capture_is_built_with_no_version", capture_on_pocl),
        trial("platforms::only_running_counts_toward_the_timeout", timeout_on_pocl),
        trial("platforms::too_much_local_memory_is_a_skip", too_much_local_memory),
        trial("platforms::what_a_vulkan_device_lacks_is_said", float_controls),
    ]
}

/// PoCL lacks the image builtins under `-cl-std=CL1.2`, which the recorded program did not ask for.
fn capture_on_pocl() -> Result<(), Skip> {
    crate::peers::platforms_of("opencl:Portable")?;
    let script = "clforge capture --out c -- ./program every; clforge diff c --device x86-256 --device opencl:Portable";
    Folder::new().recorded_program().run(script).exits(0).prints(&["c: the same bits"]);
    Ok(())
}

/// PoCL compiles the first kernel for seconds, and does so within its launch. The second kernel never ends.
fn timeout_on_pocl() -> Result<(), Skip> {
    crate::peers::platforms_of("opencl:Portable")?;
    let folder = Folder::new();
    let run = |statements: &str| {
        let case = format!(
            "/*!\n[config]\nkernel_name: k\n[test]\narg_out: 0 buffer uint[1] 7\n!*/
             kernel void k(global uint *out) {{ volatile uint n = 0; uint x = 7; {statements} *out = x; }}"
        );
        let command = "POCL_KERNEL_CACHE=0 clforge run k.cl --device opencl:Portable --timeout 1";
        folder.write("k.cl", case).run(command)
    };
    run(&"if (n) x = x * x + n;".repeat(320)).exits(0).prints(&["1 passed, 0 failed"]);
    run("while (n == 0);").exits(1).prints(&["failed test 1: no result after 1 s"]);
    Ok(())
}

/// A machine whose first platform is an older Intel runtime. The system's loader has the real one.
struct Machine(Folder);

impl Machine {
    fn with(version: &str) -> Result<Self, Skip> {
        let prefix = env::var_os("CLFORGE_INTEL").ok_or("CLFORGE_INTEL is not set")?;
        let (folder, prefix) = (Folder::new(), PathBuf::from(prefix));
        folder.link("older", &prefix);
        folder.link("real", &prefix);
        folder.write("loader.c", include_str!("older_device.c"));
        let build = format!(
            "cc -shared -fPIC -DVERSION='\"{version}\"' -idirafter real/include loader.c -o loader.so \
             -Wl,--no-as-needed real/lib/libOpenCL.so.1 -Wl,-rpath,\"$PWD/real/lib\" -ldl"
        );
        folder.run(&build).exits(0);
        Ok(Self(folder))
    }

    fn run(&self, command: &str) -> Ran {
        self.0.run(&format!(
            "unset CLFORGE_POCL
             export OPENCL_DYLIB_PATH=$PWD/loader.so CLFORGE_INTEL=$PWD/older
             export OCL_ICD_VENDORS=$PWD/real/etc/OpenCL/vendors LD_LIBRARY_PATH=$PWD/real/lib
             {command}"
        ))
    }

    /// The overloads that passed on the older device, and the reasons for the others.
    fn check(&self, patterns: &str) -> (Vec<String>, Vec<String>) {
        let command =
            format!("clforge check --json --samples 100 --device opencl:Intel {patterns}");
        let report = self.run(&command).exits(0).json();
        let texts = |list: &str, key: &str| {
            let text = |each: &Value| each[key].as_str().unwrap().to_owned();
            report[list].as_array().unwrap().iter().map(text).collect::<Vec<_>>()
        };
        assert!(texts("outcomes", "specification").iter().all(|verdict| verdict == "pass"));
        (texts("outcomes", "builtin"), texts("skipped", "reason"))
    }
}

fn platforms_in(devices: &Ran) -> Vec<String> {
    let devices = devices.json();
    let names = devices.as_array().unwrap().iter().map(|each| each["name"].as_str().unwrap());
    names.filter(|name| name.contains(':')).map(String::from).collect()
}

fn two_with_one_name() -> Result<(), Skip> {
    let machine = Machine::with("1.2")?;
    assert_eq!(
        platforms_in(&machine.run("clforge devices --json").exits(0)),
        ["opencl:Intel(R) OpenCL", "spirv64:Intel(R) OpenCL#2", "opencl:Intel(R) OpenCL#2"]
    );
    // Only the second platform takes SPIR-V, or compiles `ctz`.
    let devices = "--device spirv64:Intel --device opencl:Intel --device 'opencl:Intel#2'";
    let check = format!("clforge check --json 'clz(int)' 'ctz(int)' --inlining on {devices}");
    let report = machine.run(&check).exits(0).json();
    let is_older = |each: &Value| each["code"].as_str().unwrap().ends_with("driver older");
    assert_eq!(
        Vec::from_iter(report["devices"].as_array().unwrap().iter().map(is_older)),
        [false, true, false]
    );
    let outcomes = report["outcomes"].as_array().unwrap().iter();
    assert_eq!(outcomes.filter(|each| each["specification"] == "pass").count(), 5);
    machine
        .run("clforge check abs --device 'spirv64:Intel#1'")
        .refuses(&["takes SPIR-V", "OpenCL#2"]);
    Ok(())
}

fn installed_twice() -> Result<(), Skip> {
    let devices = Machine::with("1.2")?.run("CLFORGE_INTEL=$PWD/real clforge devices --json");
    assert_eq!(platforms_in(&devices), ["spirv64:Intel(R) OpenCL", "opencl:Intel(R) OpenCL"]);
    Ok(())
}

fn too_much_local_memory() -> Result<(), Skip> {
    let case = "/*!\n[config]\nkernel_name: k
        [test]\narg_out: 0 buffer int[1] 7\narg_in: 1 local int[1]
        [test]\narg_out: 0 buffer int[1] 7\narg_in: 1 local int[8000000]
        [test]\nkernel_name: large\narg_out: 0 buffer int[1] 7\n!*/
        kernel void k(global int *out, volatile local int *t) { *t = 7; *out = *t; }
        kernel void large(global int *out) {
          volatile local int t[8000000]; t[get_local_id(0)] = 7; *out = t[0];
        }";
    let machine = Machine::with("2.0")?;
    machine.0.write("k.cl", case);
    let ran = machine.run("clforge run k.cl --device 'opencl:Intel#2'").exits(0);
    ran.prints(&["bytes of local memory", "1 passed, 0 failed, 2 skipped"]);
    Ok(())
}

/// Builtins that OpenCL C 2.0 introduced.
const LATER: &str = "'ctz(int)' get_local_linear_id 'work_group_reduce_add(int)' 'work_group_barrier(uint)' \
    'atomic_load(volatile generic atomic_int *)' 'vload2(ulong, const generic int *)' \
    'get_image_width(read_write image2d_t)'";

fn opencl_2() -> Result<(), Skip> {
    let (passed, skipped) = Machine::with("2.0")?.check(LATER);
    assert_eq!((passed.len(), skipped), (7, Vec::new()));
    Ok(())
}

fn opencl_1() -> Result<(), Skip> {
    let earlier = "'popcount(int)' 'barrier(uint)' 'sub_group_reduce_add(int)'";
    let (passed, skipped) = Machine::with("1.2")?.check(&format!("{earlier} {LATER}"));
    assert_eq!(passed, ["popcount(int)", "barrier(uint)", "sub_group_reduce_add(int)"]);
    assert_eq!(skipped.len(), 7);
    assert!(skipped.iter().any(|reason| reason.ends_with("lacks OpenCL C 2.0")));
    Ok(())
}

/// lavapipe has no `DenormPreserve`.
fn float_controls() -> Result<(), Skip> {
    let device = Device::named("vulkan").map_err(|error| error.to_string())?;
    let caveat = device.caveat().ok_or("the Vulkan device has every float control")?;
    let folder = Folder::new();
    folder.run("clforge devices").exits(0).prints(&[&caveat]);
    folder.run("clforge check 'fabs(float)' --quick --device vulkan").exits(0).prints(&[&caveat]);
    let ran = folder.write("twice.cl", CASE).run("clforge run twice.cl --device vulkan").exits(0);
    assert!(ran.stderr.contains(&caveat), "{}", ran.stderr);
    Ok(())
}
