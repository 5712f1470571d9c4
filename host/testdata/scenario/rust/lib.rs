//! The scenario in Rust. host/languages_test.go says what it must do.

use kiln::{message_handler::Event, sql::Value, *};
use std::{io::Write, time::Duration};

plugin!(|plugin| {
    plugin.http(serve).stream("events", |record| note("record", record.content.payload));
    plugin.job_with_result("work", |job| match &job.payload[..] {
        b"bad" => Err(Failure::permanent("bad job")),
        b"snooze" => Err(Failure::snooze(Duration::from_secs(90))),
        payload => note("job", payload).map(|()| "noted".into()),
    });
    plugin.message("news", |event| match event {
        Event::Message(payload) => note("message", payload),
        _ => Ok(()),
    });
});

fn note(key: &str, value: impl AsRef<[u8]>) -> Result {
    kv::set(key, value, Duration::ZERO, kv::Condition::Always)?;
    Ok(())
}

fn serve(request: Request) -> Result<Response> {
    Ok(match request.path() {
        "/all" => Response::text(all()?.join("\n") + "\n"),
        "/inbox" => Response::text(format!("inbox {}\n", inbox::first("scenario", "m1")?)),
        "/echo" => Response::new(201).header("X-Echo", request.header("x-say").unwrap_or("")).body(request.bytes()?),
        "/pieces" => {
            let mut body = Response::text("one ").header("X-Query", request.query()).stream()?;
            body.flush()?;
            write!(body, "two")?;
            body.finish()
        }
        "/cases" => Response::text(cases()?),
        "/random" => Response::text(random().to_string()),
        "/measure" => {
            let mut outer = Span::start("outer");
            outer.set("plan", "pro");
            let inner = outer.child("inner");
            kv::exists("k")?;
            inner.fail("no luck");
            telemetry::count("orders", 2.0, &[("plan", "pro").into()])?;
            telemetry::gauge("stock", -1.5, &[])?;
            telemetry::observe("price", 7.0, &[])?;
            Response::new(200)
        }
        "/error" => return Err("no luck".into()),
        "/panic" => panic!("boom"),
        "/overflow" => Response::text(descend(random() >> 1).to_string()),
        "/frames" => Response::text(hoard(&[1; 4096]).to_string()),
        _ => Response::new(404),
    })
}

fn text(bytes: Option<Vec<u8>>) -> Result<String> {
    Ok(String::from_utf8(bytes.ok_or("it is missing")?)?)
}

fn all() -> Result<Vec<String>> {
    let minute = Duration::from_secs(60);
    note("k", "värde")?;
    let entry = kv::get_many(&["absent", "k"])?.remove(1);
    let job = queue::NewJob { queue: "work".into(), id: "j1".into(), payload: "job".into(), ..Default::default() };
    let size = blob::put(&blob::Target { key: "b".into(), ..Default::default() }, "bytes")?.summary.size;
    let token = auth::create_token("reset", "ann", minute)?;
    let policy = ratelimit::Policy { name: "p".into(), limit: 3, period: 60 * minute, ..Default::default() };
    let yearly = schedule::Definition { name: "s".into(), cron: "0 0 1 1 *".into(), queue: "later".into(), ..Default::default() };
    pubsub::publish("news", "message")?;
    let select = sql::Statement { transaction: None, text: "SELECT $1 + 1, $2".into(), args: vec![41.into(), "text".into()] };
    Ok(vec![
        format!("kv {} {}", text(entry.map(|entry| entry.value))?, kv::increment("n", 5, minute)?),
        format!("queue {}", queue::enqueue(&job)?.id),
        format!("blob {size} {}", text(blob::get("b", 0, 5)?.map(|object| object.body))?),
        format!("auth {}", text(auth::consume_token("reset", &token.secret)?)?),
        format!("ratelimit {}", ratelimit::check(&ratelimit::Request { policy, subject: "ann".into(), cost: 1, fail_open: false })?.remaining),
        format!("schedule {}", schedule::set(&yearly)?.definition.cron),
        "pubsub sent".into(),
        format!("config {}", text(config::get("colour")?)?),
        format!("flags {}", feature_flags::evaluate("beta", "ann")?.on),
        format!("secrets {}", text(secrets::get("token")?)?),
        format!("streams {}", streams::append("events", &[streams::NewRecord { payload: "record".into(), ..Default::default() }])?.len()),
        match &sql::query(&select)?.first.values[..] {
            [Value::Integer(number), Value::Text(text)] => format!("sql {number} {text}"),
            other => format!("sql {other:?}"),
        },
        format!("error {:?}", kv::get("").err().ok_or("it succeeded")?.code).to_lowercase(),
    ])
}

/// Passes options and variants as core values, and not through memory.
fn cases() -> Result<String> {
    let jobs = |state| queue::list("work", state, "", 10).map(|page| page.jobs.len());
    streams::create("acks", streams::Model::Ack, 0, Duration::ZERO)?;
    streams::append("acks", &vec![Default::default(); 5])?;
    Ok(format!("{} {} {}", jobs(None)?, jobs(Some(queue::State::Dead))?, streams::trim("acks", &streams::Cut::Keep(2))?))
}

/// Fills the native stack.
fn descend(depth: u64) -> u64 {
    if depth == u64::MAX {
        return 0;
    }
    descend(depth + 1).rotate_left(3) ^ depth
}

/// Fills the stack in linear memory.
#[allow(unconditional_recursion)]
fn hoard(outer: &[u8; 4096]) -> u8 {
    let mut frame = *outer;
    fill_random(&mut frame[..1]);
    hoard(&frame) ^ frame[0]
}
