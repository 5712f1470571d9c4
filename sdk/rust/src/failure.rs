//! How a handler fails.

use crate::{job_handler::Outcome, job_handler::Retry, types};
use std::{fmt::Display, time::Duration};

/// What a handler returns.
pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

/// Why a handler failed. `?` makes one from any error, and a job or a record is then tried again.
#[derive(Debug)]
pub struct Failure {
    message: String,
    verdict: Verdict,
}

#[derive(Debug, PartialEq)]
enum Verdict {
    Retry(Option<Duration>),
    Snooze(Duration),
    Permanent,
}

impl Failure {
    /// No later attempt at the job or the record can succeed.
    pub fn permanent(why: impl Display) -> Self {
        Self { message: why.to_string(), verdict: Verdict::Permanent }
    }

    /// The job's next attempt comes after `delay`, in place of the queue's backoff.
    pub fn retry_after(delay: Duration, why: impl Display) -> Self {
        Self { message: why.to_string(), verdict: Verdict::Retry(Some(delay)) }
    }

    /// The job runs again after `delay`, and no attempt is spent.
    pub fn snooze(delay: Duration) -> Self {
        Self { message: "only a job can snooze".into(), verdict: Verdict::Snooze(delay) }
    }

    pub(crate) fn is_permanent(&self) -> bool {
        self.verdict == Verdict::Permanent
    }

    pub(crate) fn report(self) -> types::Failure {
        types::Failure { message: self.message, stack: String::new() }
    }

    pub(crate) fn outcome(self) -> Outcome {
        match self.verdict {
            Verdict::Retry(delay) => Outcome::Retry(Retry { failure: self.report(), delay }),
            Verdict::Snooze(delay) => Outcome::Snooze(delay),
            Verdict::Permanent => Outcome::Permanent(self.report()),
        }
    }
}

impl<E: Display> From<E> for Failure {
    fn from(error: E) -> Self {
        Self { message: error.to_string(), verdict: Verdict::Retry(None) }
    }
}
