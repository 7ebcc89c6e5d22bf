//! Deep checks: accuracy records, the search, and resuming.

use std::fs;

use crate::planted::{EXP, plant};
use crate::support::{Folder, Ran};

const ONE_WAY: &str = "clforge check --device x86-256 --inlining on";

fn worst(ran: &Ran) -> f64 {
    ran.json()["outcomes"][0]["worst_ulp"]["error"].as_f64().unwrap()
}

#[test]
fn another_target_and_width_meet_the_record_with_no_oracle() {
    let folder = Folder::new();
    folder.run(&format!("{ONE_WAY} --record r --samples 3000 --seed 5 'erf(float8)'")).exits(0);
    folder
        .run(&format!(
            "{ONE_WAY} --record r --exhaustive --width 8 'erf(half*' 'convert_int8(half8)'"
        ))
        .exits(0);
    let other = "clforge check --device aarch64 --inlining off --against r --digest-only";
    for inputs in [
        "--samples 3000 --seed 5 'erf(float3)'",
        "'erf(float)'",
        "--exhaustive 'convert_int3(half3)'",
    ] {
        let report = folder.run(&format!("{other} --json {inputs}")).exits(0).json();
        let verdicts =
            ["specification", "accuracy", "same_bits"].map(|name| &report["outcomes"][0][name]);
        assert_eq!(verdicts, ["not-judged", "not-judged", "pass"]);
    }
    folder
        .run(&format!("{other} --seed 6 'erf(float)'"))
        .refuses(&["erf float", "--samples 3000 --seed 5"]);
    folder.run(&format!("{other} 'erf(double)'")).refuses(&["erf double", "no record"]);
    folder
        .run(&format!("{ONE_WAY} --against r 'cbrt(half)'"))
        .exits(0)
        .prints(&["no record to hold to: cbrt half"]);
    folder.run("clforge accuracy r").exits(0).prints(&["| `erf` | **0.50", "| 3000 samples | 1 |"]);
}

#[test]
fn a_shallower_check_of_the_same_bits_keeps_the_deeper_record() {
    let folder = Folder::new();
    let record = |options: &str| {
        folder.run(&format!("{ONE_WAY} --record r 'hypot(float8, float8)' {options}")).exits(0);
        fs::read_to_string(folder.path("r/hypot.json")).unwrap()
    };
    let deep = record("--search");
    assert_eq!(record("--samples 1"), deep);
    assert!(record("--search --samples 24001").contains("24001"));
}

#[test]
fn other_bits_or_a_larger_error_fail_against_the_record() {
    let folder = Folder::new();
    folder.run(&format!("{ONE_WAY} --record r 'exp(float4)'")).exits(0);
    let record = fs::read_to_string(folder.path("r/exp.json")).unwrap();

    // The planted result is just under 1 ULP off, which keeps the promise of accuracy.
    let source = format!(
        "{EXP} OVERLOAD float4 _cl_exp(float4 x) {{
           float4 y = (float4)(_cl_exp(x.lo), _cl_exp(x.hi));
           return x < 0 && x > -0x1p-30f ? 0x1.fffffep-1f : y;
         }}"
    );
    let folder = plant("x86-256", "exp", "bug.cl", &source);
    let check = format!("{ONE_WAY} --library 'planted lib.bc' 'exp(float4)'");
    folder.write("r/exp.json", &record).run(&check).exits(0);
    let ran = folder
        .run(&format!("{check} --against r"))
        .exits(1)
        .prints(&["and the record has", "is not the recorded one"]);
    folder.run(ran.replay()).exits(1).prints(&["is not the recorded one"]);
    folder.run(&format!("{check} --against r --digest-only")).exits(1).prints(&["DIFFER"]);

    // A check that fails leaves the records as they were.
    folder.run(&format!("{check} --against r --record r")).exits(1);
    assert_eq!(fs::read_to_string(folder.path("r/exp.json")).unwrap(), record);
}

#[test]
fn a_record_reads_as_people_save_it_and_a_damaged_one_is_refused() {
    let folder = Folder::new();
    let check = format!("{ONE_WAY} 'cbrt(half)'");
    folder.run(&format!("{check} --record r")).exits(0);
    let record = fs::read_to_string(folder.path("r/cbrt.json")).unwrap();
    folder
        .write("r/cbrt.json", format!("\u{feff}{}", record.replace('\n', "\r\n")))
        .write("r/notes.txt", "no record");
    folder.run(&format!("{check} --against r --digest-only")).exits(0).prints(&["same"]);

    for (text, words) in [
        (&record[..record.len() / 2], "is not a valid clforge-accuracy file"),
        (&record.replace("clforge-accuracy", "clforge-check"), "its format is clforge-check"),
        (&record.replace("\"version\": 1", "\"version\": 2"), "has version 2"),
    ] {
        folder.write("r/cbrt.json", text);
        for command in [
            format!("{check} --against r"),
            format!("{check} --record r"),
            "clforge accuracy r".into(),
        ] {
            folder.run(&command).refuses(&["cbrt.json", words]);
        }
        assert_eq!(fs::read_to_string(folder.path("r/cbrt.json")).unwrap(), text);
    }
    folder.run(&format!("{check} --against nowhere")).refuses(&["nowhere"]);
    folder
        .run(&format!("mkdir empty; {check} --against empty"))
        .refuses(&["empty has no accuracy records"]);
}

#[test]
fn the_search_climbs_above_the_samples_and_keeps_their_digest() {
    let check = format!("{ONE_WAY} --json --samples 1000 'exp(double8)'");
    let [sampled, searched] =
        [&check, &format!("{check} --search")].map(|command| Folder::new().run(command).exits(0));
    assert!(worst(&searched) > worst(&sampled) + 0.05, "{} {}", worst(&searched), worst(&sampled));
    let [sampled, searched] = [sampled, searched].map(|ran| ran.json()["outcomes"][0].take());
    assert_eq!(searched["digest"], sampled["digest"]);
    assert!(searched["searched"].as_u64().unwrap() > 100_000 && sampled["searched"] == 0);
}

#[test]
fn an_interrupted_check_resumes_and_finds_the_same() {
    let folder = Folder::new();
    let check = format!(
        "CLFORGE_CACHE=cache RAYON_NUM_THREADS=1 {ONE_WAY} --json 'fabs(float8)' --samples"
    );
    // The first run fills the cache with the library, so that the next new entry is a finished job.
    folder.run(&format!("{check} 1")).exits(0);
    let interrupt = format!(
        "entries() {{ ls cache | wc -l; }}; before=$(entries)
         {check} 6000000 > /dev/null & pid=$!
         while kill -0 $pid && [[ $(entries) == $before ]]; do sleep 0.01; done
         kill -KILL $pid"
    );
    folder.run(&interrupt).exits(0);
    let [resumed, whole] =
        [(); 2].map(|()| folder.run(&format!("{check} 6000000")).exits(0).json());
    assert!((0.1..1.0).contains(&resumed["resumed"].as_f64().unwrap()), "{resumed}");
    assert_eq!(whole["resumed"], 0.0);
    assert_eq!(resumed["outcomes"], whole["outcomes"]);
}
