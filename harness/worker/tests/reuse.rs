//! Which workers share a process. Each process here answers with its id, or crashes if it is asked to.

use std::process::{self, ExitCode};

use clforge_worker::{DEFAULT_TIME_LIMIT, Failure, Worker};
use libtest_mimic::{Arguments, Failed, Trial};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};

fn reusing() -> Worker {
    Worker::new(DEFAULT_TIME_LIMIT).reusing_process(true)
}

fn process_of(mut worker: Worker) -> Result<i32, Failure> {
    worker.ask_other(&false)
}

fn only_like_workers_share() -> Result<(), Failed> {
    let shared = process_of(reusing())?;
    assert_ne!(process_of(Worker::new(DEFAULT_TIME_LIMIT))?, shared);
    assert_ne!(process_of(reusing().on_one_thread())?, shared);
    assert_ne!(std::thread::spawn(|| process_of(reusing())).join().unwrap()?, shared);

    let mut busy = reusing();
    assert_eq!(busy.ask_other::<i32>(&false)?, shared);
    assert_ne!(process_of(reusing())?, shared);
    Ok(())
}

fn a_process_that_has_ended_is_replaced() -> Result<(), Failed> {
    let crashed = process_of(reusing())?;
    assert!(matches!(reusing().ask_other::<i32>(&true), Err(Failure::Fault(_))));
    let killed = process_of(reusing())?;
    assert_ne!(killed, crashed);

    let id = Pid::from_raw(killed).unwrap();
    kill_process(id, Signal::KILL)?;
    waitid(WaitId::Pid(id), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT)?;
    assert_ne!(process_of(reusing())?, killed);
    Ok(())
}

fn main() -> ExitCode {
    clforge_worker::serve_if_asked(|crashes| match crashes {
        true => process::abort(),
        false => Ok(process::id() as i32),
    });
    assert_ne!(process_of(reusing()).unwrap(), process_of(reusing()).unwrap());
    clforge_worker::keep_idle_processes();
    let trials = vec![
        Trial::test("only_like_workers_share", only_like_workers_share),
        Trial::test("a_process_that_has_ended_is_replaced", a_process_that_has_ended_is_replaced),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
