//! The plugin's handlers, and the functions through which the generated exports reach them.

use crate::job_handler::Outcome;
use crate::message_handler::Event;
use crate::stream_handler::{Batch, Setback};
use crate::{http, lifecycle, queue::Job, streams::StoredRecord, types, Failure, Request, Response, Result};
use std::{cell::RefCell, collections::BTreeMap, time::Duration};

/// Handlers by the name of their queue, topic or stream.
type Handlers<In, Out> = BTreeMap<String, Box<dyn Fn(In) -> Out>>;

/// The handlers of a plugin. [`plugin!`](crate::plugin) gives it out.
#[derive(Default)]
pub struct Plugin {
    http: Handlers<Request, Result<Response>>,
    jobs: Handlers<Job, Result<Vec<u8>>>,
    topics: Handlers<Event, Result>,
    streams: Handlers<Batch, Result<(), Setback>>,
}

thread_local!(static PLUGIN: RefCell<Plugin> = RefCell::default());

impl Plugin {
    /// Serves every `[[http]]` route.
    pub fn http(&mut self, handler: impl Fn(Request) -> Result<Response> + 'static) -> &mut Self {
        register(&mut self.http, "http", "", handler);
        self
    }

    /// Works the queue of a `[[job]]` trigger.
    pub fn job(&mut self, queue: &str, handler: impl Fn(Job) -> Result + 'static) -> &mut Self {
        self.job_with_result(queue, move |job| handler(job).map(|()| Vec::new()))
    }

    /// Is [`Plugin::job`] for a handler that gives the job a result.
    pub fn job_with_result(&mut self, queue: &str, handler: impl Fn(Job) -> Result<Vec<u8>> + 'static) -> &mut Self {
        register(&mut self.jobs, "job", queue, handler);
        self
    }

    /// Handles the topic of a `[[subscribe]]` trigger.
    pub fn message(&mut self, topic: &str, handler: impl Fn(Event) -> Result + 'static) -> &mut Self {
        register(&mut self.topics, "message", topic, handler);
        self
    }

    /// Handles the records of a `[[stream]]` trigger, one at a time.
    pub fn stream(&mut self, name: &str, handler: impl Fn(StoredRecord) -> Result + 'static) -> &mut Self {
        register(&mut self.streams, "stream", name, move |batch: Batch| {
            (0..).zip(batch.records).try_for_each(|(at, record)| handler(record).map_err(|why| setback(why, Some(at))))
        });
        self
    }

    /// Is [`Plugin::stream`] for a handler that takes a partition's records together.
    pub fn batch(&mut self, name: &str, handler: impl Fn(Batch) -> Result + 'static) -> &mut Self {
        register(&mut self.streams, "stream", name, move |batch| handler(batch).map_err(|why| setback(why, None)));
        self
    }
}

fn register<In, Out>(handlers: &mut Handlers<In, Out>, trigger: &str, name: &str, handler: impl Fn(In) -> Out + 'static) {
    let earlier = handlers.insert(name.into(), Box::new(handler));
    assert!(earlier.is_none(), "there are two {trigger} handlers for {name:?}; remove one");
}

fn setback(why: Failure, at: Option<u32>) -> Setback {
    Setback { permanent: why.is_permanent(), failure: why.report(), at }
}

pub(crate) fn lifecycle_init(_input: Vec<u8>) -> Result<Vec<lifecycle::Handler>, types::Failure> {
    extern "Rust" {
        fn kiln_setup(plugin: &mut Plugin);
    }
    crate::system::report_panics();
    let mut plugin = Plugin::default();
    unsafe { kiln_setup(&mut plugin) }; // plugin! defines it with this signature.
    let handlers = (plugin.http.keys().map(|name| ("http", name)))
        .chain(plugin.jobs.keys().map(|name| ("job", name)))
        .chain(plugin.topics.keys().map(|name| ("message", name)))
        .chain(plugin.streams.keys().map(|name| ("stream", name)))
        .map(|(trigger, name)| lifecycle::Handler { trigger: trigger.into(), name: name.clone() })
        .collect();
    PLUGIN.with(|current| current.replace(plugin));
    Ok(handlers)
}

fn call<In, Out>(handlers: fn(&Plugin) -> &Handlers<In, Out>, name: &str, input: In) -> Out {
    PLUGIN.with(|plugin| match handlers(&plugin.borrow()).get(name) {
        Some(handler) => handler(input),
        None => panic!("the plugin has no handler for {name:?}"),
    })
}

pub(crate) fn http_handler_handle(request: Request, _timeout: Duration) -> Result<http::Part, types::Failure> {
    call(|plugin| &plugin.http, "", request).map(|response| response.0).map_err(Failure::report)
}

pub(crate) fn job_handler_handle(job: Job, _timeout: Duration) -> Outcome {
    call(|plugin| &plugin.jobs, &job.queue.clone(), job).map_or_else(Failure::outcome, Outcome::Done)
}

pub(crate) fn message_handler_handle(topic: String, event: Event, _timeout: Duration) -> Result<(), types::Failure> {
    call(|plugin| &plugin.topics, &topic, event).map_err(Failure::report)
}

pub(crate) fn stream_handler_handle(batch: Batch, _timeout: Duration) -> Result<(), Setback> {
    call(|plugin| &plugin.streams, &batch.name.clone(), batch)
}
