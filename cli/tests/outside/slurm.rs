//! `ci/check.sbatch`, with the variables that Slurm gives to a task of a job array.

use libtest_mimic::Trial;

use crate::support::{Folder, Ran};
use crate::{Skip, trial};

pub fn trials() -> Vec<Trial> {
    vec![
        trial("slurm::the_tasks_of_an_array_merge", merge),
        trial("slurm::only_a_killed_task_is_requeued_and_at_most_twice", requeue),
    ]
}

/// Runs task `index` of job 7, which has two tasks.
fn task(folder: &Folder, index: u32, variables: &str) -> Ran {
    folder.run(&format!(
        "SLURM_ARRAY_JOB_ID=7 SLURM_ARRAY_TASK_ID={index} SLURM_CPUS_ON_NODE=1 {variables} \
         bash \"$REPOSITORY/ci/check.sbatch\" 2 out 'clz(int)' 'abs(int)' --device aarch64 --inlining on"
    ))
}

fn merge() -> Result<(), Skip> {
    let folder = Folder::new();
    let merge = || folder.run("clforge report --merge out/*-of-2 --out out/whole");
    task(&folder, 1, "").exits(0);
    merge().refuses(&["2/2"]);
    task(&folder, 2, "").exits(0);
    merge().exits(0).prints(&["2 passed, 0 failed"]);
    Ok(())
}

fn requeue() -> Result<(), Skip> {
    let folder = Folder::new();
    folder.write("bin/scontrol", "#!/bin/sh\necho \"$@\" >>requests");
    folder.write("bin/killed", "#!/bin/sh\nkill -KILL $$").run("chmod +x bin/scontrol bin/killed");
    task(&folder, 1, "CLFORGE=false").exits(1);
    task(&folder, 1, "CLFORGE=killed").exits(137);
    task(&folder, 2, "CLFORGE=killed SLURM_RESTART_COUNT=1").exits(137);
    task(&folder, 2, "CLFORGE=killed SLURM_RESTART_COUNT=2").exits(137);
    assert_eq!(folder.read("requests"), "requeue 7_1\nrequeue 7_2\n");
    Ok(())
}
