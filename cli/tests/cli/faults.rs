//! Kills, full disks, bad caches and other processes leave nothing wrong or half-written.

use std::collections::BTreeMap;
use std::fs;

use crate::support::{CASE, DIST, EMULATED, Folder};

const CHECK: &str =
    "clforge check 'abs(int)' 'floor(float)' --device x86-128 --inlining on --samples 100";

/// A library to preload. It counts the calls that change a folder, and kills its process before call number `KILL_AT`.
const KILLER: &str = r#"
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <stdlib.h>
    int raise(int);
    static _Atomic int calls;
    #define COUNTED(name) long name(long a, long b, long c, long d, long e) { \
      if (++calls == atoi(getenv("KILL_AT"))) raise(9); \
      return ((long (*)(long, long, long, long, long))dlsym(RTLD_NEXT, #name))(a, b, c, d, e); }
    COUNTED(unlink) COUNTED(rename) COUNTED(renameat) COUNTED(linkat) COUNTED(ftruncate64)"#;

fn with_killer() -> Folder {
    let folder = Folder::new();
    folder
        .write("killer.c", KILLER)
        .run("clang-22 -w -shared -fPIC killer.c -o killer.so -ldl")
        .exits(0);
    folder
}

fn files(folder: &Folder, name: &str) -> BTreeMap<String, Vec<u8>> {
    let files = fs::read_dir(folder.path(name)).unwrap().map(Result::unwrap);
    let within = |file: fs::DirEntry| {
        let own = file.file_name().into_string().unwrap();
        match file.path().is_dir() {
            true => self::files(folder, &format!("{name}/{own}")),
            false => [(own, fs::read(file.path()).unwrap())].into(),
        }
    };
    files.flat_map(within).collect()
}

/// Whether each visible file of `some` equals the file of that name in `all`. A file is hidden while it is being written.
fn is_part_of(some: &BTreeMap<String, Vec<u8>>, all: &BTreeMap<String, Vec<u8>>) -> bool {
    some.iter().all(|(name, bytes)| name.starts_with('.') || all.get(name) == Some(bytes))
}

#[test]
fn a_kill_at_any_step_leaves_the_old_report_or_the_new() {
    let folder = with_killer();
    folder.run(&format!("{CHECK} --report old --seed 2; {CHECK} --report new")).exits(0);
    let [old, new] = ["old", "new"].map(|name| files(&folder, name));
    let survives = |step: &usize| {
        let ran = folder.run(&format!("rm -rf out; cp -r old out; KILL_AT={step} LD_PRELOAD=./killer.so clforge report --merge new --out out; true"));
        let left = files(&folder, "out");
        assert!(left.contains_key("check.json"));
        assert!(
            is_part_of(&left, &old) || is_part_of(&left, &new),
            "step {step} left {:?}",
            left.keys()
        );
        ran.status == Some(0)
    };
    assert!((1..).find(survives).unwrap() > 5);
    assert_eq!(files(&folder, "out"), new);
}

#[test]
fn a_kill_leaves_a_library_with_no_checksums_and_a_full_disk_the_old_one() {
    let (folder, build) = (with_killer(), "clforge build --target x86-256 --out out");
    folder.link("dist", &DIST);
    folder.run("mkdir out; cp -rL dist/aarch64 out/x86-256").exits(0);
    let [old, new] = ["dist/aarch64", "dist/x86-256"].map(|name| files(&folder, name));
    folder
        .run(&format!("trap '' XFSZ; ulimit -f 1000; {build}"))
        .refuses(&["cannot write", "spir.bc"]);
    assert!(files(&folder, "out/x86-256") == old);

    folder
        .run(&format!(
            "rm out/x86-256/clforge-*; KILL_AT={} LD_PRELOAD=./killer.so {build}; true",
            new.len() + 4
        ))
        .exits(137);
    let left = files(&folder, "out/x86-256");
    assert!(is_part_of(&left, &new) && !left.contains_key("SHA256SUMS"), "{:?}", left.keys());
}

#[test]
fn a_kill_at_any_step_leaves_a_sound_cache() {
    let folder = with_killer();
    let run = "export CLFORGE_CACHE=$PWD/cache; clforge compile k.cl --target x86-128 -o";
    folder.write("k.cl", CASE).run(&format!("{run} sound.o")).exits(0);
    let survives = |step: &usize| {
        let ran = folder.run(&format!(
            "rm -r cache; export KILL_AT={step} LD_PRELOAD=$PWD/killer.so; {run} k.o"
        ));
        folder.run(&format!("{run} k.o; cmp k.o sound.o")).exits(0);
        ran.status == Some(0)
    };
    assert!((1..).find(survives).unwrap() > 4);
}

#[test]
fn a_damaged_full_or_read_only_cache_changes_no_result() {
    let (folder, check) = (Folder::new(), format!("CLFORGE_CACHE=cache {CHECK} --json"));
    let sound = folder.run(&check).exits(0).json();
    // Root may write anywhere unless it gives that up.
    let as_user = "$([ $EUID = 0 ] && echo setpriv --bounding-set=-dac_override) env";
    for (harm, prefix) in [
        (
            "for f in cache/*; do printf x | dd of=$f bs=1 seek=40 conv=notrunc status=none; done",
            "",
        ),
        ("set -- cache/*; for f in ${@:2}; do cp $1 $f; done", ""),
        ("truncate -s 0 cache/*; chmod -R a-w cache", as_user),
        ("chmod -R u+w cache; for f in cache/*; do rm $f; mkdir $f; done", ""),
        ("rm -r cache", "CLFORGE_CACHE_MIB=0"),
    ] {
        assert_eq!(
            folder.run(&format!("{harm}; {prefix} {check}")).exits(0).json(),
            sound,
            "{harm}"
        );
    }
    assert!(files(&folder, "cache").is_empty());
}

#[test]
fn the_cache_has_a_limit_and_can_be_cleared() {
    let folder = Folder::new();
    folder
        .write("cache/notes.txt", "mine")
        .write(&format!("cache/{}", "0".repeat(64)), vec![0; 1 << 20]);
    let run = |command: &str| {
        folder.run(&format!("CLFORGE_CACHE=cache CLFORGE_CACHE_MIB=1 {command}")).exits(0)
    };
    run(CHECK);
    let usage = run("clforge cache --json").json();
    assert!(
        (1..1 << 20).contains(&usage["bytes"].as_u64().unwrap()) && usage["limit"] == 1 << 20,
        "{usage}"
    );
    run("clforge cache --clear").prints(&["cache has 0 entries in 0 MiB, of at most 1"]);
    assert_eq!(folder.read("cache/notes.txt"), "mine");
    folder.run("CLFORGE_CACHE_MIB=1G clforge cache").refuses(&["CLFORGE_CACHE_MIB is `1G`"]);
}

#[test]
fn eight_processes_share_an_empty_cache_and_one_folder() {
    let folder = Folder::new();
    folder
        .write("k.cl", CASE)
        .run(&format!("{CHECK} --report shared; clforge diff k.cl --device x86-128 --device x86-256 --report shared; mv shared alone"))
        .exits(0);
    let script = format!(
        "export CLFORGE_CACHE=cache
        for i in 1 2 3 4; do
          {CHECK} --report shared & all+=($!)
          clforge diff k.cl --device x86-128 --device x86-256 --report shared & all+=($!)
        done
        clforge cache --clear
        for each in ${{all[@]}}; do wait $each; done
        diff -r alone shared"
    );
    folder.run(&script).exits(0);
}

#[test]
fn no_worker_outlives_an_interrupt_or_a_kill() {
    let folder = Folder::new();
    folder.write(
        "k.cl",
        CASE.replace("x[get_global_id(0)] *= 2", "while (*(volatile global float *)x > 0) {}"),
    );
    // The signal goes to clforge alone. Its processes are those of its group, and the last to start is qemu.
    for (signal, status) in [("INT", 130), ("KILL", 137)] {
        let script = format!(
            "set -m; env --default-signal=INT clforge run k.cl --device {EMULATED} --timeout 600 & leader=$!
            alive() {{ grep -hs \") [^Z] [0-9]* $leader \" /proc/[0-9]*/stat || true; }}
            for i in {{1..3000}}; do [[ $(alive) == *qemu* ]] && break; sleep 0.1; done
            [[ $(alive) == *qemu* ]]
            kill -{signal} $leader; wait $leader || [ $? = {status} ]
            for i in {{1..300}}; do [[ $(alive) ]] || exit 0; sleep 0.1; done
            alive; kill -KILL -- -$leader; exit 1"
        );
        folder.run(&script).exits(0);
    }
}
